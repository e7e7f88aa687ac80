package io.fiberboot.internal.concurrent;

import io.fiberboot.testing.ModelCheck;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveSetModelCheck extends ModelCheck {
    @Test
    void unfinishedFiberIsListedOnceWhilePagesComeAndGo() {
        explore(() -> {
            LiveSet<Item> live = new LiveSet<>();

            Item ending = Item.addTo(live);
            for (int i = 2; i < 2 * LiveSet.SLOTS; i++) {
                LiveSet.remove(Item.addTo(live));
            }
            Item staying = Item.addTo(live);
            Item coming = new Item();
            Runnable endAndTrim = () -> {
                LiveSet.remove(ending);
                live.trim();
            };
            Runnable list = () -> check(isListedOnce(live.snapshot(), staying), "a sweep misses no fiber");

            return inParallel(() -> coming.enter(live), endAndTrim, list).then(() -> {
                List<Item> listed = live.snapshot();
                check(isListedOnce(listed, staying) && isListedOnce(listed, coming), "none is lost");
                check(listed.size() == 2, "the finished fiber is gone");
            });
        });
    }

    private static boolean isListedOnce(List<Item> listed, Item fiber) {
        return listed.contains(fiber) && listed.indexOf(fiber) == listed.lastIndexOf(fiber);
    }
}
