use super::{File, Placement};
use crate::{Array, Codec};

#[test]
fn an_array_that_is_set_twice_gets_each_chosen_compressor() {
    let (mut file, array) = (File::new(), Array::from_vec([3], vec![1u8, 2, 3]).unwrap());
    let choices = [("a", Some(Codec::Zlib)), ("b", None), ("c", Some(Codec::Lz4))];
    for (path, codec) in choices {
        file.set_array(path, &array, Placement::Compressed(codec)).unwrap();
    }
    let file = File::from_bytes(file.to_bytes().unwrap());
    for (path, codec) in choices {
        assert_eq!(file.array(path).unwrap().block.unwrap().codec(), Ok(codec), "{path}");
    }
}
