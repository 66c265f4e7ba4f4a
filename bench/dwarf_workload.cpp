// Optimized, without frame pointers: recursion, callbacks from libc, a frame of varying size,
// libstdc++, system calls, the vdso and a second thread. Given a number, it does that many rounds
// on one thread instead, and prints when it began and ended.
#include <algorithm>
#include <alloca.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>
#define APART extern "C" __attribute__((noipa))
APART long descend(int n) {
    return n < 2 ? n : descend(n - 1) * 3 + descend(n - 2) % 7;
}
APART int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}
APART long sort_numbers(int count) {
    int *numbers = (int *)alloca(count * sizeof(int));
    for (int i = 0; i < count; i++)
        numbers[i] = int(1000 * std::sin(i));
    qsort(numbers, count, sizeof(int), compare);
    return numbers[0];
}
APART long count_words(int count) {
    std::map<std::string, std::vector<int>> words;
    for (int i = 0; i < count; i++) {
        char word[64];
        snprintf(word, sizeof word, "a rather long word %d %f", i % 97, i / 3.0);
        words[word].push_back(i + getppid());
    }
    return words.size();
}
static long one_round() {
    return descend(22) + sort_numbers(500) + count_words(200);
}
static void print_time() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    fprintf(stderr, "%ld.%09ld\n", now.tv_sec, now.tv_nsec);
}
APART void work() {
    volatile long sum = 0;
    for (timespec used{}; used.tv_sec < 3; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used))
        sum = sum + one_round();
}
static void timed_rounds(long rounds) {
    print_time();
    for (; rounds > 0; rounds--)
        one_round();
    print_time();
}
int main(int argc, char **argv) {
    if (argc > 1) {
        do // once more for each byte of input
            timed_rounds(atol(argv[1]));
        while (argc > 2 && getchar() != EOF);
        return 0;
    }
    std::thread other(work);
    work();
    other.join();
}
