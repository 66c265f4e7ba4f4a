#include "unit.h"

#include "model/profile.h"

#include <math.h>

enum { STEPS = 20000, FRAMES = 5, THREADS = 4, STACKS = 300, STATES = 3 };

TEST(a_stack_has_one_id_however_it_is_reached) {
    struct stack_tree tree;
    stack_tree_init(&tree);
    SCOPED(id_map_free) struct id_map seen = {0};
    stack_id parent = 0;
    for (uint64_t step = 0; step < STEPS; step++) {
        uint64_t random = hash_number(step);
        if (random % 3 == 0)
            parent = (stack_id)((random >> 8) % tree.nodes.len);
        if (step % 3000 == 2999)
            stack_tree_seal(&tree);
        frame_id frame = (frame_id)((random >> 40) % FRAMES) + 1;
        stack_id child = stack_tree_child(&tree, parent, frame);
        uint32_t *known = id_map_at(&seen, id_pair(parent, frame));
        assert_int_equal(child, *known ? *known : seen.len);
        parent = *known = child;
    }
    stack_tree_free(&tree);
}

TEST(renumbered_stacks_are_the_same_and_depth_first) {
    SCOPED(stack_tree_free) struct stack_tree tree;
    stack_tree_init(&tree);
    for (uint64_t step = 0; step < STEPS; step++)
        stack_tree_child(&tree, (stack_id)(hash_number(step) % tree.nodes.len),
                         (frame_id)(hash_number(~step) % FRAMES) + 1);
    OWNED struct stack_node *old = memory_copy(tree.nodes.items, tree.nodes.len * sizeof *old);
    OWNED stack_id *new_ids = stack_tree_renumber(&tree);
    for (stack_id id = 1; id < tree.nodes.len; id++) {
        assert_int_equal(stack_tree_child(&tree, new_ids[old[id].parent], old[id].frame),
                         new_ids[id]);
        stack_id open = id - 1;
        while (open > tree.nodes.items[id].parent)
            open = tree.nodes.items[open].parent;
        assert_int_equal(open, tree.nodes.items[id].parent);
    }
}

TEST(a_thread_stack_and_state_have_one_row_in_any_order) {
    SCOPED(row_table_free) struct row_table table = {0};
    size_t rows[THREADS][STACKS][STATES] = {{{0}}}; // counted from 1
    size_t count = 0;
    for (uint64_t step = 0; step < STEPS; step++) {
        // First one thread after another, then all mixed.
        thread_id thread = (thread_id)((step < 8000 ? step / 2000 : hash_number(~step)) % THREADS);
        stack_id stack = (stack_id)(hash_number(step) % STACKS);
        enum cpu_state state = (enum cpu_state)((hash_number(step) >> 32) % STATES);
        if (step % 3000 == 2999)
            row_table_forget_stacks(&table);
        if (!rows[thread][stack][state])
            rows[thread][stack][state] = ++count;
        assert_int_equal(row_table_index(&table, row_make(stack, thread, 0, state)) + 1,
                         rows[thread][stack][state]);
    }
}

// Mostly what profilers write, and now and then what is hardest to pack.
static double any_number(uint64_t random) {
    static const double odd[] = {0.1, -3, 1e99, 0x1p53, 0x1p53 - 1, -0x1p62, 1e-300, 0};
    return random % 4 ? (double)(random % 3) * 1000 : odd[(random >> 8) % COUNT_OF(odd)];
}

static struct time_entry any_entry(uint64_t step) {
    struct time_entry entry = {.time = (double)step * 1000 + any_number(hash_pair(step, 1)),
                               .weight = any_number(hash_pair(step, 2)),
                               .count = any_number(hash_pair(step, 3)),
                               .cpu = any_number(hash_pair(step, 4)),
                               .row = (uint32_t)hash_pair(step, 5),
                               .source = (uint32_t)(step / 5000)};
    entry.duration = step % 3 ? entry.weight : any_number(hash_pair(step, 6));
    return entry;
}

TEST(the_time_log_gives_back_exactly_what_was_added) {
    struct time_log log = {0};
    for (uint64_t step = 0; step < STEPS; step++) {
        struct time_entry entry = any_entry(step);
        time_log_add(&log, &entry, 1);
    }
    struct time_log_reader reader = {.log = &log};
    for (uint64_t step = 0; step < STEPS; step++) {
        struct time_entry entry = any_entry(step);
        assert_memory_equal(time_log_next(&reader), &entry, sizeof entry);
    }
    assert_null(time_log_next(&reader));
    vector_free(&log.bytes);
}

TEST(a_column_tells_rows_of_no_weight_from_rows_of_other_weights) {
    SCOPED(weight_column_free) struct weight_column column = {0};
    weight_column_add(&column, 3, 2, 2, 0);
    weight_column_add(&column, 1, 0, 0, 0);
    weight_column_add(&column, 5, 7, 1, 0);
    assert_int_equal(column.held, 3);
    for (size_t row = 0; row < 8; row++)
        assert_int_equal(weight_column_holds(&column, row), row == 1 || row == 3 || row == 5);
    assert_true(weight_column_counts(&column)[3] == 2 && weight_column_counts(&column)[5] == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stack_has_one_id_however_it_is_reached),
        cmocka_unit_test(renumbered_stacks_are_the_same_and_depth_first),
        cmocka_unit_test(a_thread_stack_and_state_have_one_row_in_any_order),
        cmocka_unit_test(the_time_log_gives_back_exactly_what_was_added),
        cmocka_unit_test(a_column_tells_rows_of_no_weight_from_rows_of_other_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
