// asdf.hpp. The arguments are a file from Python asdf, its URL, and a Roman product.
#include <asdf/asdf.hpp>

#include <cerrno>
#include <cmath>

#include "check.h"

using std::string;
using std::vector;

template <class Call> static asdf::Error thrown(Call call) {
    try {
        call();
    } catch (const asdf::Error &error) {
        return error;
    }
    return asdf::Error("nothing was thrown");
}

#define THROWS(part, ...) CHECK_HAS(thrown([&] { __VA_ARGS__; }).what(), part)

static void values(const asdf::File &file) {
    CHECK(file.get<int>("meta/count") == 300 && file.get<long long>("meta/count") == 300);
    CHECK(file.get<double>("meta/gain") == 1.5 && file.get<float>("meta/gain") == 1.5f);
    CHECK(file.get<bool>("meta/flag") && file.get<string>("meta/name") == "NGC 1300");
    CHECK(file["meta"]["list"][0].as<int>() == 1 && file["meta/list"][-1].as<int>() == 3);
    CHECK(file.get<vector<int>>("meta/list") == vector<int>{1, 2, 3});
    CHECK(file.get<int>("absent", 7) == 7 && file.get<int>("meta/count", 7) == 300);
    CHECK(!file.find("absent") && file["meta/none"].is_null() && file["image"].is_array());
    CHECK(file["meta"].is_mapping() && file["meta/list"].is_sequence());
    CHECK(file["meta/list"].size() == 3 && file["meta/name"].type() == ASDF_VALUE_STRING);
    CHECK_HAS(file["image"].tag().c_str(), "core/ndarray");
    CHECK_HAS(file["meta"].yaml().c_str(), "gain: 1.5");

    THROWS("did you mean \"gain\"?", file["meta/gian"]);
    THROWS("did you mean \"gain\"?", file["meta"]["gian"]);
    THROWS("/meta/count: \"300\" does not fit in type uint8", file.get<uint8_t>("meta/count"));
    THROWS("/meta/name: \"NGC 1300\" is not of type double", file.get<double>("meta/name", 0));
    THROWS("a mapping is not of type ndarray", file.array("meta"));
    THROWS("a sequence is not of type mapping", file["meta/list"].items());
    THROWS("mapping or sequence", file["meta/gain"].begin());
}

static void loops(const string &path) {
    string keys;
    // The file's own object is gone before the first step.
    for (auto [key, value] : asdf::File(path)["meta"].items()) {
        CHECK(value.path() == "/meta/" + key);
        keys += key + " ";
    }
    CHECK_STR(keys.c_str(), "count flag gain list name none ");

    asdf::Value list = asdf::File(path)["meta/list"];
    vector<asdf::Value> kept(list.begin(), list.end());
    CHECK(kept.size() == 3 && kept[1].as<int>() == 2);
    for (const auto &item : list)
        if (item.as<int>() == 2)
            break;
}

static void arrays(const asdf::File &file) {
    asdf::Array image = file.array("image");
    CHECK(image.shape() == asdf::Shape{20, 30} && image.datatype() == ASDF_DATATYPE_INT16);
    CHECK(image.tile<double>({1, 2}, {2, 2}) == vector<double>{32, 33, 62, 63});
    CHECK(image.read<int>().back() == 599 && image.at<float>({2, 1}) == 61);
    CHECK(image.slice({{19, 2, -19}, {0, 1, 1}}).read<long>() == vector<long>{570, 0});
    CHECK(image.tile<int>({0, 0}, {0, 3}).empty() && !image.mask());
    float pair[2];
    image.tile_into({3, 4}, {2, 1}, pair);
    CHECK(pair[0] == 94 && pair[1] == 124);
    THROWS("20", image.tile<int>({19, 0}, {uint64_t{1} << 50, 1}));
    THROWS("the origin has 1 items, not 2", image.tile<int>({0}, {1, 1}));
    THROWS("do not fit", image.read<uint8_t>());

    asdf::Array masked = file.array("masked");
    CHECK(masked.read<double>(-1) == vector<double>{1, -1, 3});
    CHECK(masked.region({1}, {0}).read<double>(-1).empty());
    CHECK(masked.mask()->read<uint8_t>() == vector<uint8_t>{0, 1, 0});
}

static void tables(const asdf::File &file) {
    asdf::Table stars = file.table("stars");
    string names;
    for (const auto &column : stars)
        names += column.name;
    CHECK(names == "nameflux" && stars.rows() == 2);
    CHECK(stars["flux"].read<double>() == vector<double>{0.5, 2});
    CHECK(stars.cell("flux", 1).read<double>() == vector<double>{2});
    CHECK(stars.text("name")[1] == "Véga" && stars.text("name", 2, 0).empty());
    CHECK(file.array("stars").field("flux").at<double>({0}) == 0.5);
    THROWS("\"flax\"", stars["flax"]);
    THROWS("flux", stars.text("flux"));
    THROWS("is not of type quantity", file.quantity("meta/gain"));
}

static void writing(asdf::File &source) {
    asdf::File file;
    file.set("a/text", "é");
    file.set("a/rest", vector<vector<string>>{{"x"}, {}});
    file.set("a/flags", vector<bool>{true, false});
    file.set("a/none", nullptr);
    file.set("a/least", -(int64_t{1} << 62));
    file.set("a/most", uint64_t{1} << 62);
    file.set("a/real", 0.1);
    file.set("a/gone", 1.f);
    file.remove("a/gone");
    file.set("copied", source["masked"]);
    file.set("row", source.array("image").region({1, 0}, {1, 3}));
    asdf::Array grid(vector<std::complex<float>>{{1, 2}, {3, 4}}, {2, 1});
    file.set("grid", grid.compress("zlib"));
    file.set("again", grid);
    file.set("empty", asdf::Array(vector<int>{}));
    file.set("speed", asdf::Quantity{asdf::Array(vector<double>{3, 4}), "km/s"});
    file.set_table("table", {{"id", asdf::Array(vector<int>{7, 8})},
                             {"flux", asdf::Array(vector<float>{1, 2}), "Jy"}});
    file.save("written.asdf");
    CHECK(file.quantity("speed").values.at<int>({1}) == 4);
    CHECK_STR(file.table("table").column("flux").unit, "Jy");

    THROWS("bytes", asdf::Array(vector<int>{1, 2, 3}, {2, 2}));
    THROWS("read-only", source.set("x", 1));
    CHECK(thrown([&] { file.save("absent/x.asdf"); }).errnum() == ENOENT);

    file = asdf::File("written.asdf", "rw");
    CHECK(grid.read<std::complex<double>>()[1] == std::complex<double>(3, 4));
    file.set("edited", true);
    file.save("written.asdf");
}

static void sky(const asdf::File &file) {
    asdf::Wcs wcs = file.wcs();
    auto world = wcs.pixel_to_world({20, 30});
    printf("%.17g %.17g\n", world[0], world[1]);
    CHECK(std::abs(wcs.world_to_pixel(world)[1] - 30) < 0.1);
    auto many = wcs.pixels_to_world({{20, -9}, {30, 0}});
    CHECK(std::abs(many[0][0] - world[0]) < 1e-10 && std::isnan(many[0][1]));
    CHECK(std::abs(wcs.world_to_pixels(many)[0][0] - 20) < 0.1);
    CHECK(wcs.pixels_to_world({{}, {}})[1].empty());
    CHECK_STR(wcs.between("world", "detector").info().world->name, "detector");
    THROWS("the point has 1 items, not 2", wcs.pixel_to_world({1}));
    THROWS("nowhere", wcs.between("detector", "nowhere"));

    file.cutout("one.asdf", world[0], world[1], 5);
    vector<asdfx_stamp_t> stamps = {{"in.asdf", world[0], world[1], 3, 3, 0, 0},
                                    {"out.asdf", world[0], world[1] - 1, 3, 3, 0, 0}};
    THROWS("outside", file.cutouts(stamps));
    CHECK(stamps[0].x == 19 && stamps[0].y == 29 && stamps[1].width == 0);
}

int main(int, char **arguments) {
    asdf::File file(arguments[1]);
    values(file);
    loops(arguments[1]);
    arrays(file);
    arrays(asdf::File::from_url(arguments[2]));
    tables(file);
    writing(file);
    sky(asdf::File(arguments[3]));

    THROWS("absent.asdf: No such file", asdf::File("absent.asdf"));
    CHECK(thrown([&] { asdf::File{arguments[0]}; }).code() == ASDF_ERR_INVALID_ASDF_HEADER);
}
