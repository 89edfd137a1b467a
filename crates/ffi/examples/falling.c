// A ball falls on a floor, and the broad phase says when they meet.
#include <quadrille.h>
#include <stdio.h>
#include <stdlib.h>

static void check(QdStatus status) {
    if (status == QD_OK) return;
    fprintf(stderr, "%s\n", qd_last_error());
    exit(1);
}

int main(void) {
    const char *names[] = {"floor", "ball"};
    QdBox floor_box = {-9, -1, 9, 0}, ball_box = {0, 5, 1, 6};
    QdBroad *broad;
    QdHandle floor, ball;
    check(qd_broad_create(&broad));
    check(qd_broad_insert(broad, qd_proxy_fixed(floor_box), 0, &floor));
    check(qd_broad_insert(broad, qd_proxy_moving(ball_box), 1, &ball));

    for (int frame = 1; frame <= 6; frame++) {
        QdEvents events;
        ball_box.min_y -= 1;
        ball_box.max_y -= 1;
        check(qd_broad_update(broad, ball, ball_box));
        check(qd_broad_step(broad, NULL, NULL, &events));
        for (size_t i = 0; i < events.began_count; i++) {
            QdPairValues values;
            check(qd_broad_pair_values(broad, &events.began[i], 1, &values));
            printf("frame %d, contact %u: %s meets %s\n", frame, events.began[i].id, names[values.a],
                   names[values.b]);
        }
    }
    check(qd_broad_destroy(broad));
}
