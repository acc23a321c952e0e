// The standard material's vertex function.

void material_vertex(inout MaterialVertex vertex) {}
