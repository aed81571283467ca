// A sum over a workgroup of 256 threads.

const REDUCE_THREADS = 256u;

var<workgroup> partial_sums: array<vec4f, REDUCE_THREADS>;

// Every thread calls it, and every thread gets the sum.
fn workgroup_sum(thread: u32, value: vec4f) -> vec4f {
    workgroupBarrier();
    partial_sums[thread] = value;
    for (var count = REDUCE_THREADS / 4u; count > 0u; count /= 4u) {
        workgroupBarrier();
        if thread < count {
            partial_sums[thread] +=
                partial_sums[thread + count] + partial_sums[thread + 2u * count] + partial_sums[thread + 3u * count];
        }
    }
    workgroupBarrier();
    return partial_sums[0];
}
