//! The box type.

use crate::common::*;
use proptest::prelude::*;
use quadrille::Aabb;

#[test]
fn the_constructors_agree() {
    let aabb = rect(1.0, 2.0, 5.0, 4.0);
    assert_eq!(Aabb::from_position_size([1.0, 2.0], [4.0, 2.0]), aabb);
    assert_eq!(Aabb::from_center_half_size(aabb.center(), aabb.half_size()), aabb);
    assert_eq!(point(1.0, 4.0).union(&point(5.0, 2.0)), aabb);
    assert_eq!(rect(2.0, 3.0, 4.0, 3.0).expanded(1.0), aabb);
}

#[test]
fn edges_belong_to_a_box() {
    let aabb = rect(0.0, 0.0, 1.0, 1.0);
    assert!(
        aabb.overlaps(&rect(1.0, 1.0, 2.0, 2.0)) && aabb.contains(&aabb) && aabb.contains_point([-0.0, 1.0])
    );
    assert!(!aabb.overlaps(&point(1f32.next_up(), 0.0)) && !aabb.contains(&rect(0.5, 0.5, 1.0, 2.0)));
}

#[test]
fn the_widest_box_has_a_centre_and_a_size() {
    let aabb = rect(f32::MIN, f32::MAX, f32::MAX, f32::MAX);
    assert_eq!((aabb.is_valid(), aabb.center(), aabb.half_size()), (true, [0.0, f32::MAX], [f32::MAX, 0.0]));
}

#[test]
fn rounding_does_not_mend_a_bad_box() {
    assert!(!Aabb::from_f64([0.1 + 1e-15, 0.0], [0.1, 1.0]).is_valid());
    assert!(!Aabb::from_f64([1e300, 0.0], [1e300, 1.0]).is_valid());
    assert!(!Aabb::from_f64([f64::NAN, 0.0], [1.0, 1.0]).is_valid());
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn doubles_round_outward_by_the_least(mantissa in -1.0..1.0f64, power in -160..127i32) {
        let value = mantissa * 2f64.powi(power);
        let Aabb { min: [min, _], max: [max, _] } = Aabb::from_f64([value; 2], [value; 2]);
        prop_assert!(f64::from(min) <= value && value < f64::from(min.next_up()));
        prop_assert!(f64::from(max) >= value && value > f64::from(max.next_down()));
    }
}
