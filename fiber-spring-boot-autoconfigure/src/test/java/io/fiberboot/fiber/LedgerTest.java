package io.fiberboot.fiber;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LedgerTest {
    @Test
    void lastFiberCancelledWhileItsGroupAdmitsItStillTerminatesTheManager() {
        Ledger ledger = new Ledger(1);
        ledger.enter(false);
        ledger.setClosing(true);

        ledger.admit();
        // The canceller gets all the way through before the admitter finds out and gives its count back.
        ledger.finish();
        boolean terminated = ledger.tryTerminate();
        ledger.release();

        assertThat(terminated).isTrue();
        assertThat(ledger.admitted()).isZero();
        assertThat(ledger.tryTerminate()).isFalse();
    }
}
