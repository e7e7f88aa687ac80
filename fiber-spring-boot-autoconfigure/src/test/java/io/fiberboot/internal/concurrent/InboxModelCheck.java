package io.fiberboot.internal.concurrent;

import io.fiberboot.testing.ModelCheck;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InboxModelCheck extends ModelCheck {
    @Test
    void messagesArriveOnceAndInTheOrderOfEachSender() {
        explore(() -> {
            Inbox inbox = new Inbox();
            List<Integer> received = new ArrayList<>();

            return inParallel(() -> send(inbox, 1, 2), () -> send(inbox, 3, 4), () -> receive(inbox, received))
                    .then(() -> {
                        receive(inbox, received);

                        check(
                                received.size() == 4 && received.containsAll(List.of(1, 2, 3, 4)),
                                "each message arrives once");
                        check(received.indexOf(1) < received.indexOf(2), "the first sender's order is kept");
                        check(received.indexOf(3) < received.indexOf(4), "the second sender's order is kept");
                    });
        });
    }

    @Test
    void twoCarriersNeverTakeTheSameMessage() {
        explore(() -> {
            Inbox inbox = new Inbox();
            List<Integer> first = new ArrayList<>();
            List<Integer> second = new ArrayList<>();

            return inParallel(() -> send(inbox, 1, 2), () -> receive(inbox, first), () -> receive(inbox, second))
                    .then(() -> {
                        receive(inbox, first);

                        first.addAll(second);
                        check(first.size() == 2 && first.containsAll(List.of(1, 2)), "each message arrives once");
                        check(inbox.isEmpty(), "nothing is left");
                    });
        });
    }

    private static void send(Inbox inbox, int first, int second) {
        inbox.push(new Numbered(first));
        inbox.push(new Numbered(second));
    }

    private static void receive(Inbox inbox, List<Integer> received) {
        for (Message message = inbox.takeAll(); message != null; message = message.nextMessage) {
            received.add(((Numbered) message).number);
        }
    }

    private static final class Numbered extends Message {
        final int number;

        Numbered(int number) {
            this.number = number;
        }
    }
}
