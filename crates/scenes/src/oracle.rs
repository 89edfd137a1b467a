//! Right answers by brute force, written to be obviously right and not to be fast.

/// Whether two closed boxes share a point: touching counts.
pub fn overlaps<T: PartialOrd>(a: [T; 4], b: [T; 4]) -> bool {
    a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3]
}

/// Every overlapping pair, lower id first, sorted.
pub fn pairs(boxes: &[[f32; 4]]) -> Vec<[u32; 2]> {
    let mut found = Vec::new();
    for a in 0..boxes.len() {
        let partners = (a + 1..boxes.len()).filter(|&b| overlaps(boxes[a], boxes[b]));
        found.extend(partners.map(|b| [a as u32, b as u32]));
    }
    found
}

/// The ids of the boxes that overlap `region`, sorted.
pub fn window(boxes: &[[f32; 4]], region: [f32; 4]) -> Vec<u32> {
    (0..).zip(boxes).filter(|&(_, &aabb)| overlaps(aabb, region)).map(|(id, _)| id).collect()
}

/// The ids of the other boxes that overlap box `id` once it is grown by `margin` on every side, sorted.
pub fn neighbors(boxes: &[[f32; 4]], id: u32, margin: f32) -> Vec<u32> {
    let [min_x, min_y, max_x, max_y] = boxes[id as usize];
    let mut found = window(boxes, [min_x - margin, min_y - margin, max_x + margin, max_y + margin]);
    found.retain(|&other| other != id);
    found
}
