//! An image as C source. It holds numbers alone, so no name in the model can become code.

use std::io::Write;

use anyhow::Result;
use picorec::{Model, image};

pub fn write(model: &Model, out: &mut dyn Write) -> Result<()> {
    let mut bytes = Vec::new();
    image::write(model, |piece| bytes.extend_from_slice(piece))?;
    let (rank, items, len) = (model.predictor.rank, model.item_count(), bytes.len());
    writeln!(out, "// A model from picorec export. Include this file once, or compile it.")?;
    writeln!(out, "#include <stddef.h>\n#include <stdint.h>\n")?;
    writeln!(out, "#define PICOREC_MODEL_RANK {rank}\n#define PICOREC_MODEL_ITEMS {items}\n")?;
    writeln!(
        out,
        "extern const size_t picorec_model_bytes;\nextern const uint32_t picorec_model[];\n"
    )?;
    writeln!(
        out,
        "const size_t picorec_model_bytes = {len};\nconst uint32_t picorec_model[] = {{"
    )?;
    for line in bytes.as_chunks().0.chunks(8) {
        write!(out, "   ")?;
        line.iter().try_for_each(|&word| write!(out, " {:#010x},", u32::from_le_bytes(word)))?;
        writeln!(out)?;
    }
    Ok(writeln!(out, "}};")?)
}
