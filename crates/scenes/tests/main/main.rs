//! The scenes and the reader of box files, in one binary so that it is linked once.

mod box_file;
mod box_file_axes;
mod scenes;
