#include "read/jfr/survey.h"

#include "read/units.h"

#define EXECUTION_SAMPLE "jdk.ExecutionSample"
#define NATIVE_METHOD_SAMPLE "jdk.NativeMethodSample"
#define WALL_CLOCK_SAMPLE "profiler.WallClockSample"
#define CPU_TIME_SAMPLE "jdk.CPUTimeSample"
#define ALLOCATION_SAMPLE "jdk.ObjectAllocationSample"
#define NEW_TLAB "jdk.ObjectAllocationInNewTLAB"
#define OUTSIDE_TLAB "jdk.ObjectAllocationOutsideTLAB"

static const double DEFAULT_CPU_INTERVAL = 10e6, DEFAULT_WALL_INTERVAL = 50e6;

// Of rows with one name, the first that the file has events for is meant. The first of all that it
// has is its own weight.
static const struct jfr_weight weights[] = {
    {"samples", EVENT_EXECUTION, MEASURE_SAMPLES},
    {"samples", EVENT_CPU_TIME, MEASURE_SAMPLES},
    {"samples", EVENT_WALL_CLOCK, MEASURE_SAMPLES},
    {"cpu", EVENT_CPU_TIME, MEASURE_PERIOD},
    {"cpu", EVENT_EXECUTION, MEASURE_CPU_INTERVAL},
    {"wall", EVENT_WALL_CLOCK, MEASURE_WALL_INTERVAL},
    {"wall", EVENT_EXECUTION, MEASURE_WALL_INTERVAL},
    {"alloc", EVENT_ALLOCATION, MEASURE_BYTES},
    {"alloc", EVENT_NEW_TLAB | EVENT_OUTSIDE_TLAB, MEASURE_BYTES},
    {EXECUTION_SAMPLE, EVENT_EXECUTION, MEASURE_SAMPLES},
    {NATIVE_METHOD_SAMPLE, EVENT_NATIVE_METHOD, MEASURE_SAMPLES},
    {WALL_CLOCK_SAMPLE, EVENT_WALL_CLOCK, MEASURE_SAMPLES},
    {CPU_TIME_SAMPLE, EVENT_CPU_TIME, MEASURE_PERIOD},
    {ALLOCATION_SAMPLE, EVENT_ALLOCATION, MEASURE_BYTES},
    {NEW_TLAB, EVENT_NEW_TLAB, MEASURE_BYTES},
    {OUTSIDE_TLAB, EVENT_OUTSIDE_TLAB, MEASURE_BYTES},
    {"wait", EVENT_LOCK | EVENT_IO | EVENT_SLEEP, MEASURE_DURATION},
    {"lock", EVENT_LOCK, MEASURE_DURATION},
    {"io", EVENT_IO, MEASURE_DURATION},
    {"live", EVENT_OLD_OBJECT, MEASURE_OBJECTS},
};

static unsigned kind_of_event(struct text name) {
    static const struct {
        const char *name;
        enum jfr_event_kind kind;
    } kinds[] = {
        {EXECUTION_SAMPLE, EVENT_EXECUTION},
        {NATIVE_METHOD_SAMPLE, EVENT_NATIVE_METHOD},
        {WALL_CLOCK_SAMPLE, EVENT_WALL_CLOCK},
        {CPU_TIME_SAMPLE, EVENT_CPU_TIME},
        {ALLOCATION_SAMPLE, EVENT_ALLOCATION},
        {NEW_TLAB, EVENT_NEW_TLAB},
        {OUTSIDE_TLAB, EVENT_OUTSIDE_TLAB},
        {"jdk.ThreadStart", EVENT_THREAD_START},
        {"jdk.ActiveSetting", EVENT_SETTING},
        {"jdk.JVMInformation", EVENT_JVM},
        {"jdk.DataLoss", EVENT_DATA_LOSS},
        {"jdk.CPUTimeSamplesLost", EVENT_SAMPLES_LOST},
        {"jdk.JavaMonitorEnter", EVENT_LOCK},
        {"jdk.JavaMonitorWait", EVENT_SLEEP},
        {"jdk.ThreadPark", EVENT_SLEEP},
        {"jdk.ThreadSleep", EVENT_SLEEP},
        {"jdk.SocketRead", EVENT_IO},
        {"jdk.SocketWrite", EVENT_IO},
        {"jdk.FileRead", EVENT_IO},
        {"jdk.FileWrite", EVENT_IO},
        {"jdk.FileForce", EVENT_IO},
        {"jdk.OldObjectSample", EVENT_OLD_OBJECT},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_is(name, kinds[i].name))
            return kinds[i].kind;
    return 0;
}

// "20 ms" or a bare number of nanoseconds; 0 for anything else.
static double parse_interval(struct text text) {
    text = text_trim(text);
    size_t digits = 0;
    while (digits < text.len && char_is_digit(text.data[digits]))
        digits++;
    struct spelled_unit unit =
        unit_spelled(digits < text.len ? text_after(text, digits) : text_of("ns"));
    uint64_t number;
    return unit.unit == UNIT_NANOSECONDS && text_to_u64(text_head(text, digits), &number)
               ? (double)number * unit.size
               : 0;
}

static void set_recording_option(struct jfr_survey *survey, struct builder *builder,
                                 struct text name, struct text value) {
    if (text_is(name, "event")) {
        bool cpu = text_is(value, "cpu") || text_is(value, "cpu-clock") ||
                   text_is(value, "itimer") || text_is(value, "ctimer");
        survey->engine = cpu                      ? ENGINE_CPU
                         : text_is(value, "wall") ? ENGINE_WALL
                         : value.len              ? ENGINE_OTHER
                                                  : ENGINE_NONE;
    } else if (text_is(name, "version")) {
        LOCAL_BUFFER(producer);
        buffer_printf(&producer, "async-profiler %.*s", TEXT_ARG(text_head(value, 40)));
        builder_source(builder)->producer = builder_string(builder, buffer_text(&producer));
    }
}

static void read_setting(struct jfr_survey *survey, struct jfr_chunk *chunk,
                         struct builder *builder, const struct jfr_record *record) {
    const struct jfr_type *subject = jfr_find_type(chunk, record->values[ROLE_ID].number);
    LOCAL_BUFFER(name_text);
    LOCAL_BUFFER(value_text);
    struct text name = jfr_text(chunk, &record->values[ROLE_NAME], &name_text);
    struct text value = jfr_text(chunk, &record->values[ROLE_TEXT], &value_text);
    if (subject && text_is(subject->name, "jdk.ActiveRecording"))
        set_recording_option(survey, builder, name, value);
    if (!subject || subject->event != EVENT_EXECUTION)
        return;
    if (text_is(name, "period")) {
        survey->period = parse_interval(value);
    } else if (text_is(name, "interval")) {
        survey->interval = parse_interval(value);
    } else if (text_is(name, "wall") && !text_starts_with(value, "-")) {
        survey->also_wall = true;
        survey->wall_interval = parse_interval(value);
    }
}

static void read_jvm(struct jfr_survey *survey, struct jfr_chunk *chunk, struct builder *builder,
                     const struct jfr_record *record) {
    LOCAL_BUFFER(text);
    struct source *source = builder_source(builder);
    struct text arguments = jfr_text(chunk, &record->values[ROLE_TEXT], &text);
    struct text program;
    text_split(&arguments, ' ', &program);
    source->product = survey->process = builder_string(builder, text_base_name(program));
    uint64_t pid = record->values[ROLE_ID].number;
    survey->pid = pid ? builder_number(builder, (int64_t)pid) : 0;
    if (!source->producer)
        source->producer =
            builder_string(builder, jfr_text(chunk, &record->values[ROLE_NAME], &text));
}

double jfr_survey_interval(const struct jfr_survey *survey, const struct jfr_weight *weight) {
    if (weight->measure == MEASURE_CPU_INTERVAL && survey->engine == ENGINE_CPU)
        return survey->interval > 0 ? survey->interval : DEFAULT_CPU_INTERVAL;
    if (weight->measure != MEASURE_WALL_INTERVAL)
        return 0;
    // Without a CPU engine beside it, the wall clock's samples may be execution samples.
    if (weight->events == EVENT_EXECUTION && survey->engine != ENGINE_WALL &&
        survey->engine != ENGINE_NONE)
        return 0;
    if (survey->also_wall)
        return survey->wall_interval > 0 ? survey->wall_interval : DEFAULT_WALL_INTERVAL;
    if (survey->engine == ENGINE_WALL)
        return survey->interval > 0 ? survey->interval : DEFAULT_WALL_INTERVAL;
    return 0;
}

static void note_weights(struct jfr_survey *survey, unsigned events) {
    // Before it had an event for them, async-profiler mixed wall-clock samples with the others.
    bool mixed = survey->also_wall && !(events & EVENT_WALL_CLOCK);
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        enum jfr_measure measure = weights[i].measure;
        bool needs_interval = measure == MEASURE_CPU_INTERVAL || measure == MEASURE_WALL_INTERVAL;
        if (!(weights[i].events & events) || (measure == MEASURE_CPU_INTERVAL && mixed) ||
            (needs_interval && jfr_survey_interval(survey, &weights[i]) == 0))
            continue;
        survey->weights |= 1U << i;
    }
}

static bool has_stack(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor fields) {
    struct jfr_record record;
    return jfr_read_record(chunk, type, &fields, &record) && record.values[ROLE_STACK_TRACE].number;
}

static bool has_stack_field(const struct jfr_chunk *chunk, const struct jfr_type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (chunk->fields.items[type->first_field + i].role == ROLE_STACK_TRACE)
            return true;
    return false;
}

static void note_unread(struct jfr_survey *survey, const struct jfr_chunk *chunk,
                        struct builder *builder) {
    VECTOR_EACH (type, &chunk->types) {
        if (type->event || type->event_count <= survey->commonest_unread_count ||
            !has_stack_field(chunk, type))
            continue;
        survey->commonest_unread = builder_string(builder, type->name);
        survey->commonest_unread_count = type->event_count;
    }
}

bool jfr_survey_chunk(struct jfr_survey *survey, struct jfr_chunk *chunk, struct builder *builder) {
    VECTOR_EACH (type, &chunk->types) {
        type->event = kind_of_event(type->name);
    }
    survey->lost_bytes = survey->lost_samples = 0;
    unsigned events = 0;
    struct text rest = chunk->events;
    for (struct jfr_event event; jfr_ok(chunk) && jfr_next_event(&rest, &event);) {
        struct jfr_type *type = jfr_event_type(chunk, &event);
        if (!type)
            continue;
        type->event_count++;
        events |= type->event;
        if (type->event & ~survey->events_with_stacks & (EVENT_THREAD_START - 1) &&
            has_stack(chunk, type, event.fields))
            survey->events_with_stacks |= type->event;
        struct jfr_record record;
        if (type->event < EVENT_SETTING || !jfr_read_record(chunk, type, &event.fields, &record))
            continue;
        if (type->event == EVENT_SETTING)
            read_setting(survey, chunk, builder, &record);
        else if (type->event == EVENT_JVM)
            read_jvm(survey, chunk, builder, &record);
        else if (type->event == EVENT_DATA_LOSS)
            survey->lost_bytes += (double)record.values[ROLE_AMOUNT].number;
        else
            survey->lost_samples += (double)record.values[ROLE_AMOUNT].number;
    }
    note_weights(survey, events);
    note_unread(survey, chunk, builder);
    return jfr_ok(chunk);
}

// `name` may be NULL for any.
static const struct jfr_weight *find_weight(unsigned available, const char *name) {
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        if (available & 1U << i && (!name || strcmp(weights[i].name, name) == 0))
            return &weights[i];
    return NULL;
}

double jfr_survey_cpu_per_sample(const struct jfr_survey *survey) {
    const struct jfr_weight *cpu = find_weight(survey->weights, "cpu");
    return cpu ? jfr_survey_interval(survey, cpu) : 0;
}

const struct jfr_weight *jfr_survey_weight(const struct jfr_survey *survey,
                                           const struct read_options *options, bool *settled) {
    const struct jfr_weight *weight = find_weight(survey->weights, options->weight);
    const struct jfr_weight *best = find_weight(UINT32_MAX, options->weight);
    // Only async-profiler has intervals, and its settings say from the start what it records.
    *settled = !(options->keep & (KEEP_ALL_WEIGHTS | KEEP_CAUSES)) && weight &&
               (weight == best || weight->measure >= MEASURE_CPU_INTERVAL);
    return weight || !options->weight_may_fall_back ? weight : find_weight(survey->weights, NULL);
}

static enum unit unit_of(enum jfr_measure measure) {
    if (measure == MEASURE_SAMPLES)
        return UNIT_SAMPLES;
    if (measure == MEASURE_OBJECTS)
        return UNIT_COUNT;
    return measure == MEASURE_BYTES ? UNIT_BYTES : UNIT_NANOSECONDS;
}

const struct jfr_weight *jfr_survey_next_weight(const struct jfr_survey *survey,
                                                const struct jfr_weight *after) {
    for (size_t i = after ? (size_t)(after - weights) + 1 : 0; i < COUNT_OF(weights); i++)
        if (find_weight(survey->weights, weights[i].name) == &weights[i])
            return &weights[i];
    return NULL;
}

bool jfr_survey_offer(const struct jfr_survey *survey, struct builder *builder) {
    struct weight_offer offers[COUNT_OF(weights)] = {{"samples", UNIT_SAMPLES}};
    size_t count = 0;
    for (const struct jfr_weight *weight = NULL; (weight = jfr_survey_next_weight(survey, weight));)
        offers[count++] = (struct weight_offer){weight->name, unit_of(weight->measure)};
    if (!builder_offer_weights(builder, offers, MAX(count, 1), 0))
        return false;
    for (const struct jfr_weight *weight = NULL; (weight = jfr_survey_next_weight(survey, weight));)
        if (weight->events & survey->events_with_stacks)
            builder_note_data(builder, weight->name);
    builder_source(builder)->has_samples = count || survey->commonest_unread;
    if (!count && survey->commonest_unread)
        builder_warn(builder, "empty-weight",
                     "has events such as %s, but none that profq weighs; record execution or "
                     "allocation samples too (settings=profile, or asprof -e cpu)",
                     profile_string(builder->profile, survey->commonest_unread));
    return true;
}
