
// Updates FIELD where a sweep has not: in the first of every `plan.march` planes, and in the others at the start
// of every chunk. With a march of 1 that is everywhere.
@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let area = plan.size.y * plan.size.z;
    let heads = (area + CHUNK - 1u) / CHUNK * plan.reach;
    let in_run = area + (plan.march - 1u) * heads;
    let job = (group.y * groups.x + group.x) * THREADS + thread;
    var plane = job / in_run * plan.march;
    var place = job % in_run;
    if place >= area {
        let head = (place - area) % heads;
        plane += 1u + (place - area) / heads;
        place = head / plan.reach * CHUNK + head % plan.reach;
    }
    if plane < plan.size.x && place < area {
        let site = site_at(plane, place, group.z);
        let beside = load_across(1u - FIELD, select(site.at - plan.stride.x, site.at + plan.stride.x, FIELD == H));
        advance(FIELD, site, load_all(FIELD, site.at), load_all(1u - FIELD, site.at), beside);
    }
}
