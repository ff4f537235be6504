// The median of a window too large for registers, by bisection: each pass counts the values up to a pivot,
// and moves one bound to the nearest value that is really there.

// Halving the range of the values usually ends the search. After so many passes the keys are halved, which always does.
const PASSES_BY_VALUE = 16;

// How many keys are no more than the pivot, and the least and greatest distance up from just above it.
// Distances wrap round, so they belong to the pivot's two neighbours.
struct Census {
    count: i32,
    nearest: u32,
    farthest: u32,
}

fn counted(census: Census, key: i32, pivot: i32) -> Census {
    let distance = u32(key - pivot - 1);
    return Census(census.count + i32(key <= pivot), min(census.nearest, distance), max(census.farthest, distance));
}

fn survey(item: i32, corner: vec3i, pivot: i32) -> Census {
    let len = median.window.len;
    let end = corner + median.window.taps;
    let is_whole = corner.z >= 0 && end.z <= len.z;
    var census = Census(0, ~0u, 0u);
    for (var i = corner.x; i < end.x; i++) {
        let plane = inside(0, i);
        for (var j = corner.y; j < end.y; j++) {
            let row = inside(1, j);
            if is_whole && (plane | row) >= 0 {
                let start = ((item * len.x + plane) * len.y + row) * len.z;
                for (var k = start + corner.z; k < start + end.z; k++) {
                    census = counted(census, key(x[k]), pivot);
                }
            } else {
                for (var k = corner.z; k < end.z; k++) {
                    census = counted(census, sample(item, plane, row, inside(2, k)), pivot);
                }
            }
        }
    }
    return census;
}

fn medians(item: i32, corner: vec3i) -> array<i32, 1> {
    let rank = median.window.taps.x * median.window.taps.y * median.window.taps.z / 2;
    // The neighbours of the greatest key are the two ends of the window's range.
    let whole = survey(item, corner, GREATEST);
    var low = i32(whole.nearest) + ~GREATEST;
    var high = i32(whole.farthest) + ~GREATEST;
    for (var passes = 0; low < high; passes++) {
        var pivot = (low >> 1) + (high >> 1);
        if passes < PASSES_BY_VALUE {
            pivot = key(bitcast<i32>(0.5 * bitcast<f32>(from_key(low)) + 0.5 * bitcast<f32>(from_key(high))));
        }
        pivot = clamp(pivot, low, high - 1);
        let census = survey(item, corner, pivot);
        if census.count > rank {
            high = pivot + 1 + i32(census.farthest);
            low = select(low, high, census.count == rank + 1);
        } else {
            low = pivot + 1 + i32(census.nearest);
            high = select(high, low, census.count == rank);
        }
    }
    return array(low);
}
