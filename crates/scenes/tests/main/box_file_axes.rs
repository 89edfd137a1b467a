//! Box files with a third axis, and the choice of axes.

use quadrille_scenes::box_file::{self, Axes, Boxes};

fn read(text: &str, axes: Option<Axes>) -> Result<Boxes, String> {
    box_file::read_axes(text.as_bytes(), "file", axes).map_err(|error| error.to_string())
}

#[test]
fn z_is_named_as_x_and_y_are() {
    let cuboid = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    for (text, expected) in [
        ("min_x,min_y,min_z,max_x,max_y,max_z\n1,2,3,4,5,6\n", cuboid),
        ("Rooms, x, z\n\nZMAX;Y max;xmax;Min Z (m);minY;MIN_X;z\r\n6,0;5;4;3;2;1;9\r\n", cuboid),
        ("x1,y1,z1,x2,y2,z2\n4,2,6,1,5,3\n", cuboid),
        ("x,y,z,x2,y2,z2\n1,2,3,4,5,6\n", cuboid),
        ("x,y,z,r\n2.5,3.5,4.5,1.5\n", cuboid),
        ("x,y,z,r,g,b,height\n1,2,3,9,9,9,9\n", [1.0, 2.0, 3.0, 1.0, 2.0, 3.0]),
        ("x,y,z\n1,2,3\n", [1.0, 2.0, 3.0, 1.0, 2.0, 3.0]),
        ("min_x,min_y,max_x,max_y,Z [m]\n1,2,4,5,3\n", [1.0, 2.0, 3.0, 4.0, 5.0, 3.0]),
        ("x,y,min_z,max_z\n1,2,3,6\n", [1.0, 2.0, 3.0, 1.0, 2.0, 6.0]),
    ] {
        for axes in [None, Some(Axes::Xyz)] {
            assert_eq!(read(text, axes), Ok(Boxes::Solid(vec![expected])), "{text}");
        }
    }
    assert_eq!(read("x,y,zone,z_index,zip\n1,2,a,3,4\n", None), Ok(Boxes::Flat(vec![[1.0, 2.0, 1.0, 2.0]])));
}

#[test]
fn two_axes_are_read_whatever_the_third_holds() {
    let flat = |a: f64, b: f64| Ok(Boxes::Flat(vec![[a, b, a, b]]));
    assert_eq!(read("x,y,z\n1,2,high\n", Some(Axes::Xy)), flat(1.0, 2.0));
    assert_eq!(read("z,x\n3,1\n", Some(Axes::Xz)), flat(1.0, 3.0));
    assert_eq!(read("min_y,min_z,max_y,max_z,x\n2,3,2,3,\n", Some(Axes::Yz)), flat(2.0, 3.0));
}

#[test]
fn a_faulty_z_is_refused_by_name() {
    for (text, cause) in [
        ("x,y,z\n1,2,\n", "line 2: z is missing"),
        ("x,y,min_z,max_z\n1,2,4,3\n", "min_z (4.0) is above max_z (3.0)"),
        ("min_x,min_y,max_x,max_y,min_z\n", "no column max_z"),
        ("x1,y1,z1,x2,y2\n", "unclear how z1 gives"),
        ("x,y,z,width,height,depth\n", "a corner or a centre"),
        ("min_x,min_y,max_x,max_y,z,height\n", r#"in "height", the position"#),
        ("x1,y1,x2,y2,z,dz\n", r#"in "dz", the position"#),
    ] {
        assert!(read(text, None).unwrap_err().contains(cause), "{text}");
    }
    assert!(read("x,y\n", Some(Axes::Xyz)).unwrap_err().contains("no column z"));
}
