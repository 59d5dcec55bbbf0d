//! Tables in and out of askless, and their columns as features.
//!
//! A [`Table`] holds the user's rows as they came. [`read`] and [`write`](fn@write) move it to and from
//! files, [`write_part`] and [`open_parts`] keep it in a project, and an [`Encoder`] turns it into the
//! features that models learn from.
//!
//! ```
//! use askless_data::{Encoder, ReadOptions, Role, read_bytes};
//!
//! let file = "id;weight;colour\n007;1,50;red\n008;?;blue\n009;2,25;red\n";
//! let pool = read_bytes("birds.csv", file.into(), &ReadOptions::default())?;
//! assert_eq!(pool.text(0)?.get(0), "007");
//!
//! let (encoder, encoded) = Encoder::fit(&pool, &Default::default(), &["id"])?;
//! assert_eq!(encoder.readings()[0].role, Role::Number);
//! assert_eq!(encoded.features.columns(), 4); // weight, whether it is blank, blue, red
//! # Ok::<(), askless_data::Error>(())
//! ```

mod cell;
mod conform;
mod encode;
mod error;
pub mod limits;
mod memory;
mod read;
mod store;
mod table;
mod values;
mod write;

pub use askless_content::{self as content, Task, Term, set_progress};
pub use cell::{composed, is_blank, same_quantity};
pub use encode::{EncodeOptions, Encoded, Encoder, Fitting, Picture, Reading, Request, Role, Survey};
pub use error::{Error, Place, Result};
pub use read::{Feed, PATH_COLUMN, ReadOptions, read, read_bytes};
pub use store::{Draft, SortedKeys, Spool, load_features, open_parts, save_features, write_part};
pub use table::{Element, MatrixCells, Table, Text, text_column};
pub use write::{WriteOptions, check_output, write, write_atomically, write_bytes, write_csv};
pub use {arrow_array, arrow_schema};
