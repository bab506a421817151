// Recording costs the same whatever a shader does, so both APIs take this one.
// compile: library all crates/douze-bench/shaders/rays.spv

[shader("raygeneration")]
void main() {}
