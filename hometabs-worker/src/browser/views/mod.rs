//! What the model is shown of a page. `view` gathers its `node`s, and `render` writes them with their `refs`.

pub mod node;
pub mod refs;
pub mod render;
pub mod screenshot;
pub mod view;
