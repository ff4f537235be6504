//! The work that the benchmarks time: a migration from SEG-Y to SEG-Y.
let input     = param("input", "Prestack SEG-Y file");
let velocity  = param("velocity", "RMS velocity at each sample, as .npy");
let output    = param("output", "SEG-Y file for the image");
let aperture  = param("aperture", 3000.0, "Half-width of the operator, m");
let dip       = param("dip", 60.0, "Steepest dip imaged, degrees");
let antialias = param("antialias", true, "Remove the frequencies that the operator would alias");

read(input)
    .migrate(read(velocity), #{ aperture: aperture, max_dip: dip, antialias: antialias })
    .write(output);
