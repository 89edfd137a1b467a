//! Box files as people save them, and the messages for those that cannot be read.

use std::io::{self, Read};

use quadrille_scenes::{
    Rng, Scene,
    box_file::{self, MAX_ROW_BYTES},
};

const CLEAN: &str = "min_x,min_y,max_x,max_y\n0.5,-1,2,3.25\n1000,0,1e3,0\n";
const BOXES: [[f64; 4]; 2] = [[0.5, -1.0, 2.0, 3.25], [1000.0, 0.0, 1000.0, 0.0]];

/// Hands over one byte at a time, so that every pair of bytes straddles a read.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<[f64; 4]>, String> {
    let whole = box_file::read(bytes.as_ref(), "f.csv").map_err(|error| error.to_string());
    assert_eq!(box_file::read(Trickle(bytes.as_ref()), "f.csv").map_err(|error| error.to_string()), whole);
    whole
}

#[test]
fn every_way_of_saving_gives_the_clean_answer() {
    let variants = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.to_uppercase(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n,,,\n  \n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        format!("\u{feff}{CLEAN}"),
        format!("\"Walls; level 1\nsorted by,x\n\n{CLEAN}"),
        "Y Max,note,xmin,MinY,max-x,x,y\n3.25,\"a,\n\"\"b\",0.5,-1,2,9,9\n0,,1000,0,1000\n".to_owned(),
        "min_x,min_y,max_x,max_y\n\"0,5\",-1,2,\"3,25\"\n1000,0,1000,0".to_owned(),
    ];
    for text in variants {
        assert_eq!(read(&text), Ok(BOXES.to_vec()), "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), Ok(BOXES.to_vec()));
    assert_eq!(read(b"x,y,caf\xe9\n1,2,\xe9\n"), Ok(vec![[1.0, 2.0, 1.0, 2.0]]));
}

#[test]
fn a_header_alone_is_a_file_of_no_boxes() {
    assert_eq!(read("x,y"), Ok(vec![]));
}

#[test]
fn printed_numbers_come_back_exactly() {
    let mut boxes: Vec<_> =
        Scene::Mixed.boxes(3000, 1).iter().map(|b| b.map(|v| f64::from(v) / 3.0)).collect();
    boxes.push([f32::MIN, 0.0, f32::MAX, f32::MIN_POSITIVE].map(f64::from));
    let rows: String = boxes.iter().map(|[a, b, c, d]| format!("{a},{b:e},{c},{d:e}\r\n")).collect();
    assert_eq!(read(format!("min_x,min_y,max_x,max_y\r\n{rows}")), Ok(boxes));
}

#[test]
fn a_refusal_names_the_line_and_the_cause() {
    let cases = [
        ("", "line 1: the file is empty"),
        ("\n1,2,3,4\n", "line 2: \"1,2,3,4\" is not a header"),
        ("title\nmin_x,min_y,max_x,x,y\n", "line 2: the header has no column max_y"),
        ("x,y,X\n", "line 1: the header has the column x twice"),
        ("x,y,width,height\n", "line 1: beside a width and a height"),
        ("x,y\n1\n", "line 2: y is missing"),
        ("x,y\n1,5,2,5\n", "line 2: the row has 4 cells and the header 2"),
        ("x,y\n1,NaN\n", "line 2: y is \"NaN\", which is not a finite number"),
        ("x,y\n-4e38,1\n", "line 2: x is \"-4e38\", which is not a finite number within the range of f32"),
        ("x,y\n1,\u{1b}[2J\n", "line 2: y is \"\\u{1b}[2J\", which is not a number"),
        ("x,y\n\u{feff}1,2\n", "line 2: x is \"\\u{feff}1\", which is not a number"),
        ("x;y\n1.234,5;1\n", "line 2: x is \"1.234,5\", which is not a number"),
        ("x;y\n1,5;1\n1.234;1\n", "line 3: x is \"1.234\", which has another decimal mark than line 2"),
        ("x;y\n1.5;1\n1,234;1\n", "line 3: x is \"1,234\", which has another decimal mark than line 2"),
        ("x\ty\n1\t2\n-1,234\t1\n", "line 3: \"-1,234\" could have decimals or thousands"),
        ("x;y\n950;1.984\n", "line 2: \"1.984\" could have decimals or thousands"),
        ("x,y,name\n1,1,\"a\n", "line 2: a quote is opened and never closed"),
        ("x,y,name\n\n1,1,\"a\n2,2,b\n3,3,c", "line 3: a quote is opened and never closed"),
        ("min_x,min_y,max_x,max_y\n0,5,1,4\n", "line 2: min_y (5.0) is above max_y (4.0)"),
    ];
    for (text, expected) in cases {
        let message = read(text).unwrap_err();
        assert!(message.starts_with(&format!("f.csv: {expected}")), "{text:?} gave {message}");
    }
}

#[test]
fn the_line_is_the_one_an_editor_shows() {
    let rng = &mut Rng::new(1);
    for _ in 0..300 {
        let mut text = "title\n".repeat(rng.below(3)) + "x,y,note\n";
        for _ in 0..rng.below(6) {
            text += ["\n", ",,\n", "1,2\n", "1,2,\"two\nlines\"\n"][rng.below(4)];
        }
        let line = text.lines().count() + 1;
        text += ["1,bad", "1,bad\n", "1,bad,\"two\nlines\"\n\n1,2\n"][rng.below(3)];
        let text = text.replace('\n', ["\n", "\r\n", "\r"][rng.below(3)]);
        assert!(read(&text).unwrap_err().starts_with(&format!("f.csv: line {line}: y is")), "{text:?}");
    }
}

#[test]
fn a_row_may_be_as_long_as_the_limit_and_no_longer() {
    let file = |length: u64| format!("x,y,note\n1,2,{}\n3,4\n", "a".repeat(length as usize - 5));
    assert_eq!(box_file::read(file(MAX_ROW_BYTES).as_bytes(), "f.csv").unwrap().len(), 2);
    assert_eq!(box_file::read(file(MAX_ROW_BYTES + 1).as_bytes(), "f.csv").unwrap_err().line(), Some(2));
}

#[test]
fn an_endless_row_is_refused() {
    for (start, filler, line) in [("", b'1', 1), ("x,y\n1,2\n\n", b'1', 4), ("x,y\n1,\"", b'\n', 2)] {
        let error = box_file::read(start.as_bytes().chain(io::repeat(filler)), "f.csv").unwrap_err();
        assert!(
            error.to_string().contains(&format!("line {line}: the row is longer than the limit")),
            "{error}"
        );
    }
}
