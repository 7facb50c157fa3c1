//! Writes an image through the Rust API and reads a cut-out back: `cargo run --example cutout`.

use asdf::{Array, Codec, File, Placement, Scalar};

fn main() -> asdf::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("image.asdf");

    let pixels: Vec<u16> = (0..200 * 300).map(|n| (n % 300 + n / 300) as u16).collect();
    let mut file = File::new();
    file.set_scalar("meta/target", Scalar::Str("M31"))?;
    file.set_array(
        "data",
        &Array::from_vec([200, 300], pixels)?,
        Placement::Compressed(Some(Codec::Lz4)),
    )?;
    file.save(&path)?;

    let file = File::open(&path)?;
    let cutout: Vec<f32> = file.array("data")?.read_tile(&[100, 20], &[2, 3])?;
    assert_eq!(cutout, [120.0, 121.0, 122.0, 121.0, 122.0, 123.0]);
    println!("{}: {cutout:?}", file.scalar("meta/target")?);
    Ok(())
}
