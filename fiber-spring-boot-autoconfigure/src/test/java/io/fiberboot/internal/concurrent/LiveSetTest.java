package io.fiberboot.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveSetTest {

    private final LiveSet<Item> live = new LiveSet<>();
    private final int pagesAtRest = live.pageCount();

    private Item accept() {
        return Item.addTo(live);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 40, 500})
    void listsExactlyTheUnfinishedFibersInRoomThatDoesNotGrowWithTheFinished(int most) {
        Random random = new Random(most);
        List<Item> unfinished = new ArrayList<>();
        for (int step = 1; step <= 100_000; step++) {
            if (random.nextInt(most + 1) >= unfinished.size()) {
                unfinished.add(accept());
            } else {
                LiveSet.remove(unfinished.remove(random.nextInt(unfinished.size())));
            }
            if (step % 101 == 0) {
                if (step % 50 == 0) {
                    live.trim();
                }
                assertThat(live.snapshot()).hasSameSizeAs(unfinished);
                assertThat(new HashSet<>(live.snapshot()).containsAll(unfinished))
                        .isTrue();
                assertThat(live.pageCount()).isLessThanOrEqualTo(pagesAtRest + 2 + 2 * Math.min(most, 40));
            }
        }
    }

    @Test
    void laterSpawnsThrowAwayThePagesOfABurst() {
        List<Item> burst = new ArrayList<>();
        while (burst.size() < 100 * LiveSet.SLOTS) {
            burst.add(accept());
        }
        Item survivor = burst.remove(burst.size() / 2);
        burst.forEach(LiveSet::remove);

        for (int i = 0; i < 200 * LiveSet.SLOTS; i++) {
            LiveSet.remove(accept());
        }

        assertThat(live.snapshot()).singleElement().isSameAs(survivor);
        assertThat(live.pageCount()).isLessThanOrEqualTo(pagesAtRest + 3);
    }

    @Test
    void aFiberThatMayYetBeRefusedIsNotListed() {
        live.add(new Item(), 0);

        assertThat(live.snapshot()).isEmpty();
    }
}
