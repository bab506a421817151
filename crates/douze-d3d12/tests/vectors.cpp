// The reference vectors of footprints and alignment, through the C ABI.
#include "gpu.h"

#include <map>
#include <sstream>

namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> split(const std::string &text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

std::vector<Row> rows_of(const std::string &file) {
    const auto lines = split(read_file("tests/vectors/" + file), '\n');
    const auto columns = split(lines[0], ',');
    std::vector<Row> rows(lines.size() - 1);
    for (size_t row = 0; row < rows.size(); row++) {
        const auto cells = split(lines[row + 1], ',');
        for (size_t i = 0; i < cells.size(); i++) rows[row][columns[i]] = cells[i];
    }
    REQUIRE(rows.size() > 40);
    return rows;
}

// A number, or the value of a name in the headers.
UINT64 number(const std::string &text) {
    static const auto names = [] {
        std::map<std::string, UINT64> names = {
            {"BUFFER", 1}, {"TEXTURE1D", 2}, {"TEXTURE2D", 3}, {"TEXTURE3D", 4},
            {"64KB_UNDEFINED_SWIZZLE", 2}, {"64KB_STANDARD_SWIZZLE", 3}, {"NONE", 0},
            {"ALLOW_RENDER_TARGET", 1}, {"ALLOW_DEPTH_STENCIL", 2}, {"ALLOW_SIMULTANEOUS_ACCESS", 32}};
        for (Row &row : rows_of("formats.csv")) names[row["format"]] = std::stoull(row["value"]);
        return names;
    }();
    return names.count(text) ? names.at(text) : std::stoull(text, nullptr, 0);
}

D3D12_RESOURCE_DESC desc_of(Row &row) {
    const auto dimension = D3D12_RESOURCE_DIMENSION(number(row["dimension"]));
    const UINT64 layout = row.count("layout") ? number(row["layout"]) : dimension == D3D12_RESOURCE_DIMENSION_BUFFER;
    return CD3DX12_RESOURCE_DESC(dimension, 0, number(row["width"]), number(row["height"]),
                                 number(row["depth_or_array_size"]), number(row["mip_levels"]),
                                 DXGI_FORMAT(number(row["format"])), number(row["sample_count"]), 0,
                                 D3D12_TEXTURE_LAYOUT(layout), D3D12_RESOURCE_FLAGS(number(row["flags"])));
}

}  // namespace

GPU_TEST("footprints match the vectors") {
    for (Row &row : rows_of("footprints.csv")) {
        CAPTURE(row["case"]);
        const UINT first = number(row["first_subresource"]), count = number(row["num_subresources"]);
        std::vector<D3D12_PLACED_SUBRESOURCE_FOOTPRINT> layouts(count);
        std::vector<UINT> rows(count);
        std::vector<UINT64> sizes(count);
        UINT64 total = 0;
        device->GetCopyableFootprints(at(desc_of(row)), first, count, number(row["base_offset"]),
                                      layouts.data(), rows.data(), sizes.data(), &total);
        CHECK(take_messages().empty() == (row["rule"] != "FOOT-7"));
        CHECK(total == number(row["total_bytes"]));
        if (count == 0) continue;
        const UINT i = number(row["subresource"]) - first;
        const D3D12_SUBRESOURCE_FOOTPRINT &footprint = layouts.at(i).Footprint;
        const std::map<std::string, UINT64> got = {
            {"offset", layouts[i].Offset}, {"fp_format", UINT(footprint.Format)}, {"fp_width", footprint.Width},
            {"fp_height", footprint.Height}, {"fp_depth", footprint.Depth}, {"row_pitch", footprint.RowPitch},
            {"num_rows", rows[i]}, {"row_size", sizes[i]}};
        for (const auto &cell : got) CHECK_MESSAGE(cell.second == number(row[cell.first]), cell.first);
    }
}

GPU_TEST("buffers pack as the vectors say") {
    for (Row &row : rows_of("allocation_info.csv")) {
        if (row["kind"] != "buffers") continue;  // The others start from sizes that no call takes.
        CAPTURE(row["id"]);
        const auto widths = split(row["input_sizes"], ';'), alignments = split(row["input_alignments"], ';');
        std::vector<D3D12_RESOURCE_DESC> descs;
        for (size_t i = 0; i < widths.size(); i++)
            descs.push_back(CD3DX12_RESOURCE_DESC::Buffer(number(widths[i]), {}, number(alignments[i])));
        std::vector<D3D12_RESOURCE_ALLOCATION_INFO1> places(descs.size());
        const auto info = device->GetResourceAllocationInfo1(0, descs.size(), descs.data(), places.data());
        CHECK(info.SizeInBytes == number(row["total_size"]));
        CHECK(info.Alignment == number(row["total_alignment"]));
        CHECK(take_messages().empty() == (info.SizeInBytes != UINT64_MAX));
        const auto offsets = split(row["offsets"], ';'), sizes = split(row["sizes"], ';');
        for (size_t i = 0; i < offsets.size(); i++)
            CHECK((places[i].Offset == number(offsets[i]) && places[i].SizeInBytes == number(sizes[i])));
    }
}

GPU_TEST("small alignment is granted as the vectors say") {
    const bool any_msaa_is_small =
        feature<D3D12_FEATURE_DATA_D3D12_OPTIONS4>(D3D12_FEATURE_D3D12_OPTIONS4).MSAA64KBAlignedTextureSupported;
    int checked = 0;
    for (Row &row : rows_of("small_alignment.csv")) {
        CAPTURE(row["id"]);
        D3D12_RESOURCE_DESC desc = desc_of(row);
        // The device may lack the format or the sample count, at any alignment.
        if (device->GetResourceAllocationInfo(0, 1, &desc).SizeInBytes == UINT64_MAX) continue;
        desc.Alignment = number(row["requested_alignment"]);
        const bool is_lifted = any_msaa_is_small && desc.SampleDesc.Count > 1 && desc.Alignment == kTile;
        const auto info = device->GetResourceAllocationInfo(0, 1, &desc);
        CHECK((info.SizeInBytes != UINT64_MAX) == (row["eligible"] == "true" || is_lifted));
        checked++;
    }
    CHECK(checked > 70);
    take_messages();
}
