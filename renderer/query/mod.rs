//! Questions about lights and objects, answered on the CPU.
