//! Embree 4, through its C interface. The boxes are its user geometry, in a scene of the highest quality.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use quadrille::d3::Aabb;

use crate::index::{Answers, Index};
use crate::questions::Cast;

const USER_GEOMETRY: c_int = 120;
const HIGH_QUALITY: c_int = 2;
const NO_ID: u32 = u32::MAX;

type Object = *mut c_void;

#[repr(C)]
struct BoundsArguments {
    boxes: *const Aabb,
    id: u32,
    time_step: u32,
    /// Each corner, and a spare number.
    bounds: *mut [[f32; 4]; 2],
}

#[repr(C)]
struct IntersectArguments {
    valid: *mut c_int,
    boxes: *const Aabb,
    id: u32,
    context: Object,
    ray: *mut Ray,
}

/// Embree's `RTCRayHit`, and after it what the callback needs.
#[repr(C, align(16))]
struct Ray {
    origin: [f32; 4],
    direction: [f32; 4],
    far: f32,
    mask: u32,
    id_and_flags: [u32; 2],
    normal_and_uv: [f32; 5],
    hit_ids: [u32; 7],
    inverse: [f32; 3],
    closest: u32,
}

#[link(name = "embree4")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Object;
    fn rtcReleaseDevice(device: Object);
    fn rtcNewScene(device: Object) -> Object;
    fn rtcSetSceneBuildQuality(scene: Object, quality: c_int);
    fn rtcCommitScene(scene: Object);
    fn rtcReleaseScene(scene: Object);
    fn rtcNewGeometry(device: Object, kind: c_int) -> Object;
    fn rtcSetGeometryUserPrimitiveCount(geometry: Object, count: u32);
    fn rtcSetGeometryUserData(geometry: Object, data: *const Aabb);
    fn rtcSetGeometryBoundsFunction(geometry: Object, call: extern "C" fn(&BoundsArguments), data: Object);
    fn rtcSetGeometryIntersectFunction(geometry: Object, call: extern "C" fn(&IntersectArguments));
    fn rtcCommitGeometry(geometry: Object);
    fn rtcAttachGeometry(scene: Object, geometry: Object) -> u32;
    fn rtcReleaseGeometry(geometry: Object);
    fn rtcIntersect1(scene: Object, ray: *mut Ray, arguments: Object);
}

/// Always a committed scene, which points at `boxes`.
pub struct Embree {
    device: Object,
    scene: Object,
    _boxes: Vec<Aabb>,
}

// SAFETY: a committed scene may be searched by many threads.
unsafe impl Sync for Embree {}

extern "C" fn bounds(arguments: &BoundsArguments) {
    // SAFETY: the id is one of the geometry's, and Embree gives room for the result.
    unsafe {
        let Aabb { min, max } = *arguments.boxes.add(arguments.id as usize);
        arguments.bounds.write([min, max].map(|[x, y, z]| [x, y, z, 0.0]));
    }
}

extern "C" fn intersect(arguments: &IntersectArguments) {
    // SAFETY: the id is one of the geometry's, and a single ray is passed on at the address that it was given at.
    let (aabb, ray) = unsafe { (*arguments.boxes.add(arguments.id as usize), &mut *arguments.ray) };
    let distance = Cast::slab_distance(aabb, std::array::from_fn(|axis| ray.origin[axis]), ray.inverse);
    if distance < ray.far {
        (ray.far, ray.closest) = (distance, arguments.id);
    }
}

impl Index<Aabb> for Embree {
    const NAME: &str = "Embree";

    fn build(boxes: &[Aabb]) -> Self {
        let boxes = boxes.to_vec();
        // SAFETY: each object is used while it is held, the scene holds the geometry, and the boxes outlive it.
        unsafe {
            let device = rtcNewDevice(c"threads=1".as_ptr());
            assert!(!device.is_null(), "Embree does not start");
            let (scene, geometry) = (rtcNewScene(device), rtcNewGeometry(device, USER_GEOMETRY));
            rtcSetGeometryUserPrimitiveCount(geometry, boxes.len() as u32);
            rtcSetGeometryUserData(geometry, boxes.as_ptr());
            rtcSetGeometryBoundsFunction(geometry, bounds, null_mut());
            rtcSetGeometryIntersectFunction(geometry, intersect);
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcReleaseGeometry(geometry);
            rtcSetSceneBuildQuality(scene, HIGH_QUALITY);
            rtcCommitScene(scene);
            Self { device, scene, _boxes: boxes }
        }
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: both are live, and are not used again.
        unsafe {
            rtcReleaseScene(self.scene);
            rtcReleaseDevice(self.device);
        }
    }
}

impl Answers<Cast> for Embree {
    type Scratch = ();

    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        // The fourth numbers are the ray's near end and its time.
        let [origin, direction] = [cast.origin, cast.direction].map(|[x, y, z]| [x, y, z, 0.0]);
        let mut ray = Ray {
            origin,
            direction,
            far: cast.reach,
            mask: u32::MAX,
            id_and_flags: [0; 2],
            normal_and_uv: [0.0; 5],
            hit_ids: [NO_ID; 7],
            inverse: cast.direction.map(f32::recip),
            closest: NO_ID,
        };
        // SAFETY: the scene is committed, and the ray begins as Embree's own does.
        unsafe { rtcIntersect1(self.scene, &mut ray, null_mut()) };
        (ray.closest != NO_ID).then_some(ray.closest).into_iter()
    }
}
