//! Saving and loading with serde. `docs/format.md` describes the format, which later releases must read.

use alloc::vec::Vec;

use quadrille_pool::FormatVersion;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::edit::Editor;
use crate::error::{check_box, ensure};
use crate::workers::Workers;
use crate::{Aabb, Error, MAX_OBJECTS, Pool, Quadtree};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Quadtree")]
struct Contents<P> {
    objects: P,
    /// One for each object, in index order.
    boxes: Vec<Aabb>,
}

/// A loaded tree answers to the same handles and will issue the same ones. No nodes are saved, so regions and
/// pairs may be answered in another order.
impl<T: Serialize> Serialize for Quadtree<T> {
    fn serialize<W: Serializer>(&self, writer: W) -> Result<W::Ok, W::Error> {
        let boxes = self.objects.handles().map(|handle| self.0.aabb(handle)).collect();
        (FormatVersion::<1>, Contents { objects: &self.objects, boxes }).serialize(writer)
    }
}

/// It checks the contents, and builds the tree in bulk.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Quadtree<T> {
    fn deserialize<R: Deserializer<'de>>(reader: R) -> Result<Self, R::Error> {
        let (FormatVersion::<1>, contents) = Deserialize::deserialize(reader)?;
        restore(contents).map_err(de::Error::custom)
    }
}

fn restore<T>(Contents { objects, boxes }: Contents<Pool<T>>) -> Result<Quadtree<T>, Error> {
    if objects.len() > MAX_OBJECTS {
        return Err(Error::TooManyObjects);
    }
    ensure(objects.len() == boxes.len(), "the objects and boxes differ in number")?;
    boxes.iter().enumerate().try_for_each(|(index, &aabb)| check_box(aabb, Some(index)))?;
    let editor = Editor::from_objects(Workers::Serial, objects.handles().zip(boxes));
    Ok(Quadtree::from_parts(objects, editor))
}
