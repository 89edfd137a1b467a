// The one-call pass gives the brute-force pairs, whatever the layout of the caller's array.
#include "check.h"

enum { MOST = 300 };

static void compare(QdTreePairs found, const QdBox *boxes, size_t count) {
    static bool listed[MOST][MOST];
    memset(listed, 0, sizeof listed);
    for (size_t i = 0; i < found.count; i++) {
        QdTreePair pair = found.pairs[i];
        CHECK(pair.a < pair.b && pair.b < count && !listed[pair.a][pair.b]);
        listed[pair.a][pair.b] = true;
    }
    for (size_t b = 0; b < count; b++) {
        for (size_t a = 0; a < b; a++) CHECK(listed[a][b] == overlap(boxes[a], boxes[b]));
    }
}

// The array ends with its last box, and the gaps stay unwritten, so a memory checker sees any stray read.
static void pass(QdTree *tree, size_t count, size_t offset, size_t stride, bool doubles) {
    size_t size = doubles ? sizeof(QdBoxD) : sizeof(QdBox), step = stride ? stride : size;
    char *bytes = malloc(offset + (count - 1) * step + size);
    QdBox boxes[MOST];
    QdTreePairs found;
    for (size_t i = 0; i < count; i++) {
        QdBoxD wide = in_doubles(boxes[i] = random_box(60));
        memcpy(bytes + offset + i * step, doubles ? (void *)&wide : (void *)&boxes[i], size);
    }
    OK(qd_tree_find_pairs(tree, (QdBoxArray){bytes + offset, count, stride, doubles}, &found));
    free(bytes);
    compare(found, boxes, count);
}

int main(void) {
    size_t strides[] = {0, 32, 37, 96};
    QdBoxD touching[] = {{0, 0, 0.1, 0.7}, {0.1, 0.7, 1e9 + 0.1, 1}, {1e9 + 0.1, 1, 2e9, 2}};
    QdTreePairs found;
    QdTree *tree;
    OK(qd_tree_create(&tree));
    for (int round = 0; round < 32; round++) {
        pass(tree, round < 16 ? MOST : 1 + below(MOST), round / 8 % 2, strides[round % 4], round / 4 % 2);
    }
    OK(qd_tree_find_pairs(tree, (QdBoxArray){touching, 3, 0, true}, &found));
    CHECK(found.count == 2);
    OK(qd_tree_find_pairs(tree, (QdBoxArray){NULL, 0, 0, false}, &found));
    CHECK(found.count == 0);
    OK(qd_tree_destroy(tree));
}
