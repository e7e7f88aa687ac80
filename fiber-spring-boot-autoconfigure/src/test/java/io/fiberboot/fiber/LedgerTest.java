package io.fiberboot.fiber;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LedgerTest {
    @Test
    void lastFiberCancelledWhileItsGroupAdmitsItStillTerminatesTheManager() {
        Ledger ledger = new Ledger(1, 1);
        ledger.enter(false);
        ledger.setClosing(true);

        ledger.admit();
        // The canceller gets all the way through before the admitter finds out and gives its count back.
        ledger.finish(0);
        boolean terminated = ledger.tryTerminate();
        ledger.release(0);

        assertThat(terminated).isTrue();
        assertThat(ledger.admitted()).isZero();
        assertThat(ledger.tryTerminate()).isFalse();
    }

    @Test
    void placesThatAnyOfManyCarriersFreesCanBeTakenAgain() {
        int carriers = 40;
        Ledger ledger = new Ledger(1, carriers);
        for (int carrier = 0; carrier < carriers; carrier++) {
            assertThat(ledger.enter(false) && ledger.tryAdmit()).isTrue();
            assertThat(ledger.tryAdmit()).isFalse();
            ledger.release(carrier);
            ledger.finish(carrier);
            assertThat(ledger.unfinished()).isZero();
        }
    }
}
