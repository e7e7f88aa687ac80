package io.fiberboot.fiber;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LedgerTest {
    @Test
    void lastFiberCancelledWhileItsGroupAdmitsItStillTerminatesTheManager() {
        Ledger ledger = new Ledger(1);
        ledger.enter(false, false);
        ledger.setClosing(true);

        ledger.admit();
        // The canceller gets all the way through before the admitter finds out and gives its count back.
        boolean terminated = ledger.finish() && ledger.tryTerminate();
        ledger.release();

        assertThat(terminated).isTrue();
        assertThat(ledger.admitted()).isZero();
        assertThat(ledger.tryTerminate()).isFalse();
    }
}
