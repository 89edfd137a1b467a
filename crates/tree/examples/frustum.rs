//! Frustum culling with a glam camera, which flies round a town of 200,000 floors, walls, crates and poles.
//!
//! `cargo run --release -p quadrille --features 3d,glam --example frustum`

use glam::Vec3;
use glam::camera::rh::proj::directx::perspective_infinite_reverse;
use glam::camera::rh::view::look_at_mat4;
use quadrille::d3::{Aabb, Error, Frustum, LinearOctree, Ray};
use quadrille_scenes::Scene;

const THINGS: usize = 200_000;
const FRAMES: u16 = 360;

fn main() -> Result<(), Error> {
    let boxes: Vec<Aabb> = Scene::Town.solids(THINGS, 1).into_iter().map(Aabb::from).collect();
    let town = LinearOctree::from_boxes(&boxes)?;
    let middle = Vec3::from(town.bounds().unwrap_or_default().center());

    // Reversed depth, with no far plane. Any other projection would do as well.
    let projection = perspective_infinite_reverse(60f32.to_radians(), 16.0 / 9.0, 0.1);
    let mut visible = Vec::new();
    for frame in 0..FRAMES {
        let (sin, cos) = f32::from(frame).to_radians().sin_cos();
        let target = middle + 100.0 * Vec3::new(cos, sin, 0.0);
        let eye = target + Vec3::new(30.0 * sin, -30.0 * cos, 40.0);
        let camera = projection * look_at_mat4(eye, target, Vec3::Z);

        town.query(&Frustum::from_view_projection(camera.to_cols_array_2d())?, &mut visible);
        let under_crosshair = town.closest(Ray::new(eye, target - eye)).map(|hit| hit.id);
        assert!(under_crosshair.is_none_or(|id| visible.contains(&id)));
        if frame % 60 == 0 {
            println!(
                "frame {frame:3}: draw {} of {THINGS}; the crosshair is on {under_crosshair:?}",
                visible.len()
            );
        }
    }
    Ok(())
}
