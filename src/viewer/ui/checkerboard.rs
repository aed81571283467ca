//! What shows through a transparent background.

use egui::{Color32, Mesh, Painter, Rect, vec2};

/// In points.
const SQUARE: f32 = 24.0;
const GREYS: [u8; 2] = [200, 160];

pub fn paint(painter: &Painter, rect: Rect) {
    let mut mesh = Mesh::default();
    for row in 0..(rect.height() / SQUARE).ceil() as usize {
        for column in 0..(rect.width() / SQUARE).ceil() as usize {
            let square = Rect::from_min_size(rect.min + vec2(column as f32, row as f32) * SQUARE, vec2(SQUARE, SQUARE));
            mesh.add_colored_rect(square, Color32::from_gray(GREYS[(row + column) % 2]));
        }
    }
    painter.add(mesh);
}
