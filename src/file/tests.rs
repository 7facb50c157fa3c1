use super::{Arrays, File, Placement, Repack};
use crate::ndarray::Number;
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

fn document(standard: &str, body: &str) -> File {
    let head = format!("#ASDF 1.0.0\n#ASDF_STANDARD {standard}\n%TAG ! tag:stsci.edu:asdf/");
    File::from_bytes(format!("{head}\n--- !core/asdf-1.1.0\n{body}\n...\n"))
}

#[test]
fn inline_integers_of_no_stated_type_go_to_a_block_as_numpy_types_them() {
    for (value, number) in
        [(7u64, Number::Int64), (5_000_000_000, Number::Int64), (1 << 63, Number::Uint64)]
    {
        let mut file = document("1.6.0", &format!("a: !core/ndarray-1.1.0 [{value}]"));
        file.repack(&Repack { arrays: Arrays::Blocks, ..Repack::default() }, &|_, _| {}).unwrap();
        let array = file.array("a").unwrap();
        assert_eq!((array.read().unwrap(), array.form.datatype), (vec![value], number.into()));
    }
}

#[test]
fn a_large_integer_has_the_tag_that_its_file_s_standard_lists() {
    let (mut old, mut new) = (document("1.5.0", ""), document("1.6.0", ""));
    let [in_old, in_new] = [&mut old, &mut new].map(|it| it.add_large_integer("-0x1f").unwrap());
    let (to_old, to_new) = (old.import(&new, in_new).unwrap(), new.import(&old, in_old).unwrap());
    for (file, nodes, version) in
        [(old, [in_old, to_old], "1.0.0"), (new, [in_new, to_new], "1.1.0")]
    {
        let tag = format!("tag:stsci.edu:asdf/core/integer-{version}");
        assert_eq!(nodes.map(|node| file.tree().unwrap().tag(node)), [Some(&*tag); 2]);
    }
}
