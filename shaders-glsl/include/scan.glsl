// Ordered compaction within a group: each thread takes a run of items, and learns where its results go.
// Results come out in the items' order, so frames repeat bit for bit. Include it after the group's size.

shared uint scan_sums[gl_WorkGroupSize.x];

// This thread's items, as first and one past the last.
uvec2 thread_run(uint items) {
    uint each = (items + gl_WorkGroupSize.x - 1u) / gl_WorkGroupSize.x;
    return min(uvec2(gl_LocalInvocationIndex, gl_LocalInvocationIndex + 1u) * each, items);
}

// The sum of `count` over the threads before this one. Every thread of the group must call it.
uint exclusive_sum(uint count, out uint total) {
    uint thread = gl_LocalInvocationIndex, sum = count;
    scan_sums[thread] = sum;
    barrier();
    for (uint step = 1u; step < gl_WorkGroupSize.x; step *= 2u) {
        sum += thread >= step ? scan_sums[thread - step] : 0u;
        barrier();
        scan_sums[thread] = sum;
        barrier();
    }
    total = scan_sums[gl_WorkGroupSize.x - 1u];
    return sum - count;
}
