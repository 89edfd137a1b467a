//! A damaged saved tree is refused, or is a sound tree. The checksum is mended, or it would stop every input.

#![no_main]
#![allow(clippy::useless_conversion, reason = "files serve every face")]
#![allow(dead_code, unused_imports, unused_macros, reason = "the tests use the rest of their modules")]

#[path = "../tests/main/brute.rs"]
mod brute;
#[path = "../tests/main/common.rs"]
mod common;
mod face;
#[path = "../tests/main/forgery.rs"]
mod forgery;
#[path = "../tests/main/layouts.rs"]
mod layouts;

use common::{Maker, built};
use face::Filter;
use forgery::{assert_refused_or_sound, load, mend_checksum, offsets, set_word, word};

// Two bytes choose a tree. Each eight after them damage one word of one of its sections.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = load(input);
    let &[seed, count, ref patches @ ..] = input else { return };
    let mut maker = Maker::new(seed.into());
    let mut tree = built(&maker.boxes(count.into()));
    if seed % 2 == 1 {
        let filters = Vec::from_iter((0..count).map(|id| Filter {
            category: 1 << (id % 3),
            mask: 5,
            group: (id % 4).into(),
        }));
        tree.refresh_filtered(&maker.boxes(count.into()), &filters).unwrap();
    }
    // Only the root has a version 1.
    let is_old = seed % 8 == 2 && cfg!(not(any(feature = "3d", feature = "f64")));
    let mut bytes =
        if is_old { include_bytes!("../tests/main/version_1.bin").to_vec() } else { tree.to_bytes() };
    let [coordinates, branches, ids] = offsets(&bytes);
    let sections = [0..64, 64..coordinates, coordinates..branches, branches..ids, ids..bytes.len()];
    for &[section, how, low, high, ref value @ ..] in patches.as_chunks::<8>().0 {
        let section = &sections[usize::from(section) % sections.len()];
        let place = |index: usize| section.start + 4 * index % section.len().max(1);
        let (at, value) = (place(u16::from_le_bytes([low, high]).into()), u32::from_le_bytes(*value));
        let other = place(value as u16 as usize);
        let (old, others) = (word(&bytes, at), word(&bytes, other));
        set_word(
            &mut bytes,
            at,
            [value, old ^ value, old.wrapping_add(value as i8 as u32), others, others][usize::from(how) % 5],
        );
        if how % 5 == 4 {
            set_word(&mut bytes, other, old);
        }
    }
    // The length must fit the counts in the header, or nothing past it is read.
    let [nodes, objects] = [16, 20].map(|at| word(&bytes, at) as usize);
    if nodes.max(objects) < 500 && seed % 2 == 0 {
        bytes.resize(offsets(&bytes)[2] + 4 * (objects + 32), 0);
    }
    mend_checksum(&mut bytes);
    assert_refused_or_sound(&bytes);
});
