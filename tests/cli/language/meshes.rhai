// --- layers share their outlines, and later shapes cover earlier ones
let m = mesh([
    #{ name: "air", rectangle: [[0, 0], [4, 3]], boundary: "wall" },
    #{ name: "soil", rectangle: [[0, 0], [4, 1]], size: 0.25 },
    #{ name: "soil", polygon: [[1, 1], [3, 1], [2, 2], [1, 1]] },
    #{ name: "notch", rectangle: [[3, 2], [4, 3]], hole: true },
    #{ name: "mast", line: [[2, 2], [2, 2.5], [1, 2.5]] },
], #{ size: 0.5 });
assert(m.groups == ["air", "soil", "wall", "notch", "mast"] && type_of(m) == "mesh");
assert_close([m.area(), m.area("air"), m.area("soil")], [11, 6, 5]);
let length = |pairs| {
    let along = m.nodes.take(pairs[[.., 0]], #{ axis: 0 }) - m.nodes.take(pairs[[.., 1]], #{ axis: 0 });
    hypot(along[[.., 0]], along[[.., 1]]).sum()
};
assert_close([length.call(m.edges.wall), length.call(m.edges.notch), length.call(m.edges.mast)], [12, 2, 1.5]);
assert(m.regions.air.len() + m.regions.soil.len() == m.triangles.shape[0]);

// --- an island in a hole, and points that float32 has rounded
let m = mesh([
    #{ rectangle: [[0, 0], [0.7, 0.7]] },
    #{ polygon: array([[0.1, 0], [0.7, 0.1], [0.7, 0.7], [0.1, 0.7]]).astype("float32"), hole: true },
    #{ name: "island", rectangle: [[0.3, 0.3], [0.5, 0.5]] },
], #{ size: 0.1 });
assert(abs(m.area() - 0.14) < 1e-6 && m.triangles.shape[0] < 100);

// --- map coordinates lose nothing
let m = mesh([#{ rectangle: [[500000, 6000000], [500010, 6000010]] }, #{ name: "pit", rectangle: [[500004, 6000004], [500006, 6000006]] }], #{ size: 1 });
assert_close([m.area(), m.area("pit")], [100, 4]);

// --- a mesh from arrays is turned anticlockwise, and prints a summary
let m = mesh([[0, 0], [4, 0], [4, 3], [0, 3]], [[0, 2, 1], [0, 2, 3]], #{ regions: #{ upper: [false, true] }, edges: #{ base: [[1, 0]] } });
assert_close(m.triangles, [[0, 1, 2], [0, 2, 3]]);
m.write("plate.msh");
print(read("plate.msh"));
// prints: mesh of 2 triangles and 4 nodes
// prints:   extent    x 0 to 4, y 0 to 3
// prints:   area      12
// prints:   edges     4 long on average, 5 at most, and 3 at (4, 1.5)
// prints:   angles    down to 36.9 degrees, at (2.666667, 1)
// prints:   group     "upper": 1 triangle, area 6
// prints:   group     "base": 1 edge, length 4

// --- meshes are drawn beside other panels
let m = mesh(#{ name: "rod", disc: [0, 0], radius: 1, boundary: "rim" }, #{ size: 0.4 });
let x = m.nodes[[.., 0]];
plot([m, #{ data: m, field: x, edges: true }, #{ data: m, field: ones([m.triangles.shape[0]]) }, [x]], "m.png", #{ size: 600 });

// --- a field of the wrong length
mesh([[0, 0], [1, 0], [0, 1]], [[0, 1, 2]]).plot("m.png", #{ field: [1, 2] });
// error: `field` has shape [2], and the mesh has 3 nodes and 1 triangle

// --- a field without a mesh
plot([1, 2], "m.png", #{ field: [1, 2] });
// error: `field` and `edges` are for a mesh

// --- crossing outlines
mesh([#{ name: "air", rectangle: [[0, 0], [4, 4]] }, #{ name: "bar", polygon: [[3, 1], [5, 1], [4, 2]] }], #{ size: 1 });
// error: the outlines of shape 0 (`air`) and shape 1 (`bar`) cross or graze at (4, 1)

// --- a disc that grazes a side
mesh([#{ rectangle: [[0, 0], [4, 4]] }, #{ disc: [2, 1], radius: 1 }], #{ size: 1 });
// error: cross or graze at (2, 0)

// --- crossing discs
mesh([#{ disc: [0, 0], radius: 5 }, #{ disc: [6, 0], radius: 5 }], #{ size: 1 });
// error: cross or graze at (3,

// --- a polygon that crosses itself
mesh([#{ polygon: [[0, 0], [2, 2], [2, 0], [0, 2]] }], #{ size: 1 });
// error: the outline of shape 0 crosses itself at (1, 1)

// --- a point that is not a number
mesh([#{ name: "a", polygon: [[0, 0], [2, 2], [sqrt(-1.0), 0]] }], #{ size: 1 });
// error: shape 0 (`a`): point 2 is (NaN, 0)

// --- shapes in the wrong order
mesh([#{ name: "rod", disc: [2, 2], radius: 1 }, #{ rectangle: [[0, 0], [4, 4]] }], #{ size: 1 });
// error: shape 0 (`rod`) is wholly covered by later shapes
// hint: list the outermost first

// --- a line outside the mesh
mesh([#{ rectangle: [[0, 0], [4, 4]] }, #{ line: [[5, 1], [5, 2]] }], #{ size: 1 });
// error: shape 1 runs outside the mesh at (5, 1.5)

// --- a rectangle with no height
mesh([#{ rectangle: [[0, 0], [4, 4]] }, #{ rectangle: [[1, 1], [3, 1]] }], #{ size: 1 });
// error: shape 1 has no area

// --- a shape too small for arithmetic
mesh([#{ rectangle: [[0, 0], [1e-200, 1e-200]] }], #{ size: 1 });
// error: shape 0 is too small to mesh

// --- no size
mesh([#{ rectangle: [[0, 0], [4, 4]] }]);
// error: shape 0 has no element size

// --- a size of zero
mesh([#{ rectangle: [[0, 0], [4, 4]] }], #{ size: 0 });
// error: `size` must be a positive length, not 0.0

// --- a size that no memory holds
mesh([#{ rectangle: [[0, 0], [1, 1]] }], #{ size: 1e-6 });
// error: these sizes need about 2.31 T triangles

// --- a degenerate triangle
mesh([[0, 0], [1, 0], [2, 0], [0, 1]], [[0, 1, 3], [0, 1, 2]]);
// error: triangle 1 is degenerate: its corners (0, 0), (1, 0), (2, 0) lie on one line

// --- nodes counted from 1
mesh([[0, 0], [1, 0], [0, 1]], [[1, 2, 3]]);
// error: triangle 0 uses node 3, but there are only 3
// hint: nodes are counted from 0

// --- an unknown group
mesh([#{ name: "lens", rectangle: [[0, 0], [1, 1]] }], #{ size: 1 }).area("lense");
// error: unknown group `lense`
// hint: did you mean `lens`?

// --- a name that would break a Gmsh file
mesh([#{ name: "a\"\n$End", rectangle: [[0, 0], [1, 1]] }], #{ size: 1 }).write("m.msh");
// error: Gmsh cannot hold the name
