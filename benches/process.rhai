//! Shots to a stack: the flow that processing.py times.
let input  = param("input", "Shot records");
let picks  = param("picks", "A table of velocity picks");
let output = param("output", "The stack");

read(input)
    .bandpass([5, 10, 60, 80])
    .agc(0.5)
    .nmo(read_velocity(picks), #{ stretch_mute: 0.5 })
    .stack()
    .write(output);
