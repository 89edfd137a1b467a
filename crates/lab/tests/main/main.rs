//! The lab's layouts, in one binary so that it is linked once.

mod faces;
mod grid;
mod layouts;
