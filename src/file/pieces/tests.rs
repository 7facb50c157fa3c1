use crate::ndarray::{Array, Form, Number};
use crate::{Codec, ErrorKind, File, Placement, Scalar, parallel};

/// Boxes that cover `shape`, as origin and shape.
fn cover(rng: &mut fastrand::Rng, shape: [u64; 3]) -> Vec<([u64; 3], [u64; 3])> {
    let mut tiles = vec![([0; 3], shape)];
    for _ in 0..rng.usize(..60) {
        let (place, axis) = (rng.usize(..tiles.len()), [0, 0, 1, 1, 2][rng.usize(..5)]);
        let (mut origin, mut rest) = tiles[place];
        let cut = rng.u64(..=rest[axis]);
        (tiles[place].1[axis], origin[axis], rest[axis]) =
            (cut, origin[axis] + cut, rest[axis] - cut);
        tiles.push((origin, rest));
    }
    tiles
}

#[test]
fn tiles_in_any_order_give_the_file_that_whole_arrays_do() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tiles.asdf");
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut file, mut whole, mut tiles) = (File::new(), File::new(), Vec::new());
        for name in ["a", "b", "c", "d"] {
            let shape = [rng.u64(1..6), rng.u64(1..100), rng.u64(1..3000)];
            let mut bytes = vec![0; shape.iter().product::<u64>() as usize];
            rng.fill(&mut bytes);
            let array = Array::from_vec(shape, bytes).unwrap();
            let codec = rng.bool().then_some(Codec::Lz4);
            whole.set_array(name, &array, Placement::Compressed(codec)).unwrap();
            if rng.u8(..4) == 0 {
                file.set_array(name, &array, Placement::Compressed(codec)).unwrap();
                continue;
            }
            file.set_pending(name, &array.form, codec).unwrap();
            let pending = file.array(name).unwrap();
            for (origin, shape) in cover(&mut rng, shape) {
                let bytes = array.read_tile::<u8>(&origin, &shape).unwrap();
                tiles.push((pending.clone(), origin, shape, bytes));
            }
        }
        if seed % 3 > 0 {
            rng.shuffle(&mut tiles);
        }
        let writer = file.save_in_pieces(&path).unwrap();
        parallel::for_each(&tiles, |it| writer.write_tile(&it.0, &it.1, &it.2, &it.3)).unwrap();
        writer.finish().unwrap();
        assert!(std::fs::read(&path).unwrap() == whole.to_bytes().unwrap(), "seed {seed}");
    }
}

#[test]
fn what_is_refused_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut file) = (folder.path().join("tiles.asdf"), File::new());
    file.set_pending("a", &Form::packed(Number::Uint8, [2, 3]), None).unwrap();
    let (array, writer) = (file.array("a").unwrap(), file.save_in_pieces(&path).unwrap());
    assert!(file.set_scalar("late", Scalar::Null).is_err());
    writer.write_tile(&array, &[1, 1], &[1, 2], &[5, 6]).unwrap();

    let refusal = |array: &Array, origin: &[u64], shape: &[u64], size| {
        writer.write_tile(array, origin, shape, &vec![9; size]).unwrap_err().kind()
    };
    let other = Array::from_vec([2, 3], vec![0u8; 6]).unwrap();
    assert_eq!(refusal(&array, &[0, 0], &[2, 2], 4), ErrorKind::InvalidArgument);
    assert_eq!(refusal(&array, &[0, 0], &[1, 2], 3), ErrorKind::InvalidArgument);
    assert_eq!(refusal(&other, &[0, 0], &[1, 1], 1), ErrorKind::InvalidArgument);
    assert_eq!(refusal(&array, &[0, 2], &[1, 2], 2), ErrorKind::OutOfBounds);
    assert_eq!(refusal(&array, &[0], &[1], 1), ErrorKind::OutOfBounds);

    writer.write(&[1, 2, 3, 4]).unwrap();
    writer.finish().unwrap();
    assert_eq!(
        File::open(&path).unwrap().array("a").unwrap().read::<u8>().unwrap(),
        [1, 2, 3, 4, 5, 6]
    );
    file.set_scalar("late", Scalar::Null).unwrap();
}
