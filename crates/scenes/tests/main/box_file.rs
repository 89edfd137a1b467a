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

/// Runs `check` on `text` with each separator in the place of its commas, and with each line end.
fn in_every_dialect(text: &str, check: impl Fn(&str)) {
    for separator in [",", ";", "\t", "|"] {
        for line_end in ["\n", "\r\n", "\r"] {
            check(&text.replace(',', separator).replace('\n', line_end));
        }
    }
}

fn assert_reads(text: &str, boxes: &[[f64; 4]]) {
    in_every_dialect(text, |text| assert_eq!(read(text).as_deref(), Ok(boxes), "{text:?}"));
}

fn assert_refuses(text: &str, line: u64, cause: &str) {
    in_every_dialect(text, |text| {
        let message = read(text).expect_err(text);
        let is_right = message.starts_with(&format!("f.csv: line {line}: ")) && message.contains(cause);
        assert!(is_right, "{text:?} gave {message}");
    });
}

const POINT: [f64; 4] = [3.0, 4.0, 3.0, 4.0];

#[test]
fn a_name_may_hold_a_line_break() {
    assert_reads("id,\"Site\nno.\",x,y,note\n7,100,3,4,\n", &[POINT]);
    assert_reads("id, \"Site\nno.\", x, y, note\n7,100,3,4,\n", &[POINT]);
    assert_reads("title\n\"X\n(m)\",\"Y\n(m)\",\"a\nx,y\nb\"\n3,4,5\n", &[POINT]);
    assert_reads("\"An open quote\nid,\"name\",x,y,z\n7,100,3,4,5\n", &[POINT]);
    assert_reads("\"An open quote\nname,x,y\npipe 6\",3,4\n", &[POINT]);
    assert_refuses("x,y,\"a\nb\"\n3,bad\n", 3, "not a number");
    assert_refuses("id,\"Site\nno.\" 2,x,y,note\n7,100,3,4,\n", 1, "stray quote");
    assert_refuses("x,y,\"note\n3,4,a\n", 1, "never closed");
}

#[test]
fn a_name_may_have_a_unit_or_a_comment_mark() {
    for header in ["X (m),Y (m)", "x[µm],y[µm]", "x_px,y_px", "x / m,y / m", "# x,y", "//X,Y"] {
        assert_reads(&format!("{header}\n3,4\n"), &[POINT]);
    }
    assert_reads("#Min X (m),ymin [m],max_x_m,maxY\n1,2,3,4\n", &[[1.0, 2.0, 3.0, 4.0]]);
    assert_reads("x (error),y_px,x,y\n1,2,3,4\n", &[POINT]);
    assert_refuses("x (m),y (m),x (ft),y (ft)\n", 1, "the column x twice");
    assert_refuses("min_x (m),min_y (m),max_x (ft),max_y (m)\n", 1, "one axis have different units");
}

#[test]
fn a_position_beside_a_size_or_edges_is_refused() {
    let extras = [
        "width_px,height_px",
        "Width (px),Height (px)",
        "HEIGHT [mm],WIDTH",
        "widthPx,heightPx",
        "w_m,h_m",
        "W,Height",
        "bbox_width,bbox_height",
        "boxW,boxH",
        "size_x,size_y",
        "right,bottom",
        "dx,dy",
        "length,width",
        "x_size,y_size",
        "half_width,half_height",
        "extent_x,extent_y",
        "x_end,y_end",
        "right,top",
        "halfExtentX,halfExtentY",
        "XSIZE,YSIZE",
        "hw,hh",
        "hx,hy",
        "agent_w,agent_h",
        "Crate Width,Crate Height",
        "rx,ry",
        "width,depth",
        "size,name",
        "Diameter (m),name",
        "crown_radius,name",
        "r,theta",
        "radius,height",
        "radius,r",
    ];
    for extra in extras {
        assert_refuses(&format!("x,y,{extra}\n3,4,5,6\n"), 1, "could be a corner or a centre");
    }
    assert_refuses("Plan, x, y\nx,y,w_px,h_px\n3,4,5,6\n", 2, r#"in "w_px", "h_px", the"#);
}

#[test]
fn other_columns_leave_a_point_a_point() {
    let extras = [
        "height,weight",
        "crown_width,tree_height",
        "image_width,image_height",
        "sepal_length,sepal_width",
        "left,right",
        "top,bottom",
        "x^2,y^2",
        "population,area",
        "vx,vy",
        "sample_size,pearson_r",
        "hr,rh",
        "length,name",
        "start,name",
        "accuracy_radius,r2",
        "x2,z2",
        "max x (%),row",
    ];
    for extra in extras {
        assert_reads(&format!("x,y,{extra}\n3,4,5,6\n"), &[POINT]);
    }
}

#[test]
fn a_radius_makes_a_box_around_a_ball() {
    for radius in ["radius", "R", "Radius (m)", "ballRadius", "r_m"] {
        assert_reads(&format!("x,y,{radius},mass\n0,0,2,9\n1,1,0,9\n"), &[[-2.0, -2.0, 2.0, 2.0], [1.0; 4]]);
    }
    assert_reads("x,y,r,g,b\n3,4,255,0,0\n", &[POINT]);
    assert_refuses("x,y,r\n3,4,-1\n", 2, "the radius (-1.0) is negative");
    assert_refuses("x,y,r\n1e150,4,1e150\n", 2, "reaches beyond");
    assert_refuses("x,y,r\n3,4,\n", 2, "the radius is missing");
    assert_refuses("x (m),y (m),r (mm)\n", 1, "different units");
}

#[test]
fn spaces_may_separate_the_columns() {
    for gap in [" ", "    "] {
        let text = CLEAN.replace(',', gap);
        for text in [text.replace('\n', " \r\n  "), format!("Walls by x and y\n\n# {text}"), text] {
            assert_eq!(read(&text), Ok(BOXES.to_vec()), "{text:?}");
        }
    }
    assert_eq!(read("name  X (m)  Y (m)\n\"old oak\"  3  4\n"), Ok(vec![POINT]));
    for row in ["   3  4  9", "old oak 3 4 9"] {
        assert!(read(format!("name x y n\nelm 1 2 9\n{row}\n")).unwrap_err().contains("line 3: the row has"));
    }
    assert!(read("a plot of x and y\n").unwrap_err().contains("is not a header"));
}

#[test]
fn json_is_refused() {
    for text in
        [r#"{"columns":["id","x","y","n"],"data":[[1,2,3,4]]}"#, r#"[0, "x", "y", 1]"#, r#"[{"x":1,"y":2}]"#]
    {
        assert!(read(text).unwrap_err().contains("CSV"), "{text}");
    }
}

#[test]
fn two_corners_in_either_order_make_a_box() {
    for header in ["x,y,x2,y2", "x1,y1,x2,y2", "x0,y0,x1,y1", "x,y,x1,y1", "X_2 (px),Y_2 (px),X 1,Y 1"] {
        assert_reads(&format!("{header}\n1,2,3,4\n3,4,1,2\n1,4,3,2\n"), &[[1.0, 2.0, 3.0, 4.0]; 3]);
    }
    assert_reads("x1,x2,y1,y2,width,height\n1,3,2,4,2,2\n", &[[1.0, 2.0, 3.0, 4.0]]);
    for header in ["x1,y1,x2,y2,x3,y3", "x,y,x1,y1,x2,y2", "x,y,x0,y0"] {
        assert_refuses(header, 1, "unclear which");
    }
    assert_refuses("x1,y1,x2\n", 1, "no column y2");
}

#[test]
fn a_stray_quote_loses_no_row() {
    let files = [
        "name,x,y\noak,1,2\n\",3,4\n\",5,6\n",
        "x,y,name\n1,2,oak\n3,4,\"\n5,6,\"\n",
        "x,y,name\n1,2,oak\n3, 4, \"\n5, 6, \"\n",
        "x,name,y\n1,oak,2\n3,\" ,4\n5,elm,6\n7,\",8\n",
        "x,y,name\n1,2,oak\n3,4,\"\n5,6,\"elm\"\n",
        "x,y,name\n1,2,oak\n3,4,\"\n5,6,pipe 6\"\n",
        "x,y,name\n1,2,oak\n3,4,\"big\n5,6,pipe 6\"\n",
        "name,kind,x,y,z\na,b,1,2,0\n\",\"elm\",3,4,5\n",
        "name,kind,x,y,z\na,b,1,2,0\n\",\",3,4,5\n",
    ];
    for text in files {
        assert_refuses(text, 3, "stray quote");
    }
    assert_refuses("x,y,\"\n1,2,\"\n3,4,a\n", 1, "stray quote");
    assert_refuses("x,y\n\"1\"2,3\n", 2, "not a number");
    assert_refuses("x,y\n1, \"2\"3\n", 2, "not a number");
}

#[test]
fn quotes_that_join_nothing_are_read() {
    let notes = ["\"Big\" oak", "6\"", " \"a, b\" ", "\"\na, b\n\"", "\"was\n1,2,3\"", "\",\""];
    for note in notes {
        assert_reads(&format!("x,note,y\n3,{note},4\n3,{note},4\n"), &[POINT; 2]);
    }
    assert_reads("\"x\", \"y\"\n\" 3 \", \"4\" \n\"\",\"\"\n", &[POINT]);
}

#[test]
fn any_note_that_the_csv_crate_writes_is_passed_over() {
    let rng = &mut Rng::new(1);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["before", "x", "y", "after"]).unwrap();
    // More than the reader holds at once.
    let count = 300_000;
    for _ in 0..count {
        let mut note =
            || String::from_iter((0..rng.below(12)).map(|_| ['a', ' ', ',', '"', '\n', '\r'][rng.below(6)]));
        writer.write_record([&note(), "3", "4", &note()]).unwrap();
    }
    let boxes = box_file::read(&writer.into_inner().unwrap()[..], "f.csv").unwrap();
    assert!(boxes == vec![POINT; count]);
}

#[test]
fn a_title_may_hold_names_and_numbers() {
    let titles = [
        "Survey points, x, y",
        "Survey points, x, y\nYear,2024\n",
        "# y,x",
        "x,y,width,height",
        "Survey 2024",
        "2024",
        "Sheet,1,of,3",
        "X,100\nY,200",
        "\"Columns:\nx,y\nin metres\"",
    ];
    for title in titles {
        assert_reads(&format!("{title}\nx,y\n3,4\n"), &[POINT]);
    }
}

#[test]
fn a_row_of_numbers_above_the_header_is_named() {
    for text in ["\n1,2\nx,y\n3,4\n", "title\noak,−1.5,2\nname,x,y\n", "title\n1,2,,\n\nx1,y1,x2,y2\n"] {
        assert_refuses(text, 2, "is a row of numbers above the header on line");
    }
    assert_refuses("id,x,y,w,h\na,1,2,3,4\nx,y\n3,4\n", 1, "could be a corner or a centre");
}

#[test]
fn a_typeset_minus_sign_is_a_minus_sign() {
    assert_reads(
        "x,y\n\u{2212}1.5,\u{a0}25e\u{2212}1\n\u{2013}3,4\n",
        &[[-1.5, 2.5, -1.5, 2.5], [-3.0, 4.0, -3.0, 4.0]],
    );
    assert_eq!(read("x;y\n\u{2212}1,5;2\n"), Ok(vec![[-1.5, 2.0, -1.5, 2.0]]));
    assert!(read("x;y\n\u{2212}1.984;2\n").unwrap_err().contains("could have decimals or thousands"));
}

#[test]
fn a_thousands_separator_is_named() {
    for number in ["1,200.5", "1.200,5", "−1,200,000", "1 200", "1\u{202f}200,5", "1'200.5", "12,34,567.5"]
    {
        for text in [format!("x,y\n\"{number}\",1\n"), format!("x;y\n{number};1\n")] {
            let message = read(&text).unwrap_err();
            assert!(
                message.contains("line 2: x is") && message.contains("a thousands separator"),
                "{message}"
            );
        }
    }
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
        ("x,y,width,height\n", r#"line 1: beside the size or edge in "width", "height""#),
        ("x,y\n1\n", "line 2: y is missing"),
        ("x,y\n1,5,2,5\n", "line 2: the row has 4 cells and the header 2"),
        ("x,y\n1,NaN\n", "line 2: y is \"NaN\", which is not a finite number"),
        ("x,y\n-2e150,1\n", "line 2: x is \"-2e150\", which is not a finite number within ±1e150"),
        ("x,y\n1,\u{1b}[2J\n", "line 2: y is \"\\u{1b}[2J\", which is not a number"),
        ("x,y\n\u{feff}1,2\n", "line 2: x is \"\\u{feff}1\", which is not a number"),
        ("x;y\n1.234,5;1\n", "line 2: x is \"1.234,5\", which has a thousands separator"),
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

#[test]
fn a_row_of_totals_is_no_box() {
    let rows = "name,x,y\nwell,1.25,2\nmill,3,-5\n";
    let refusal = "f.csv: line 5: the last row is the total of the others, and no box; remove it";
    assert_eq!(read(format!("{rows},,\nTOTAL,4.25,-3\n\n")), Err(refusal.to_owned()));
    for last in ["Total,9,9", "barn,4.25,-3"] {
        assert_eq!(read(format!("{rows}{last}")).map(|boxes| boxes.len()), Ok(3));
    }
}
