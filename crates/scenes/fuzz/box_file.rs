//! Any bytes are valid boxes or a one-line refusal, however they arrive and whatever ends their lines.

#![no_main]

use std::io::{self, Read};

use quadrille_scenes::box_file::{self, Boxes};

/// What the first byte may put before the rest, so that most inputs get past the header.
const HEADERS: [&str; 8] = [
    "",
    "x,y\n",
    "Name;Y;X\r\n",
    "min_x,min_y,max_x,max_y\n",
    "title\n\nxmax\tymax\txmin\tymin\r",
    "x|y|z|note\n",
    "Plan, x, y\nx1,y1,x2,y2\n",
    "\"Site\nno.\";X (m);Y (m)\n",
];

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], u64);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(self.1).read(buffer)
    }
}

fn read(input: impl Read) -> Result<Vec<[f64; 4]>, (Option<u64>, String)> {
    box_file::read(input, "file").map_err(|error| (error.line(), error.to_string()))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[header, pace, ref rest @ ..] = input else { return };
    let bytes = [HEADERS[usize::from(header) % HEADERS.len()].as_bytes(), rest].concat();
    let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
    let result = read(&bytes[..]);
    if let Ok(Boxes::Solid(solids)) = box_file::read_axes(&bytes[..], "file", None)
        && let Ok(flat) = &result
    {
        assert!(solids.iter().all(|row| row[2] <= row[5]));
        assert!(solids.iter().map(|&[a, b, _, c, d, _]| [a, b, c, d]).eq(flat.iter().copied()), "with z");
    }
    assert_eq!(read(Trickle(&bytes, 1 + u64::from(pace % 8))), result, "in pieces");

    if let Some(text) = str::from_utf8(&bytes).ok().filter(|text| !text.contains(['\r', '\u{feff}'])) {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(saved.as_bytes()), result, "with a byte-order mark and CRLF");
        let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&wide[..]), result, "as UTF-16");
    }

    match result {
        Ok(boxes) => {
            assert!(boxes.len() < lines);
            let mut clean = String::from(HEADERS[3]);
            for &[min_x, min_y, max_x, max_y] in &boxes {
                assert!(min_x <= max_x && min_y <= max_y);
                clean += &format!("{min_x:?},{min_y:?},{max_x:?},{max_y:?}\n");
            }
            assert!(boxes.as_flattened().iter().all(|&number| number.abs() <= box_file::MAX_COORDINATE));
            assert_eq!(read(clean.as_bytes()), Ok(boxes), "written out again");
        }
        Err((line, message)) => {
            assert!(line.is_some_and(|line| (1..=lines as u64).contains(&line)), "{message}");
            assert!(message.len() < 600 && !message.contains(char::is_control), "{message:?}");
        }
    }
});
