package io.fiberboot.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeersTest {
    private final Peers peers = new Peers(Stream.of("Inventory", "*.svc.cluster.local", "price_list", "::1")
            .map(text -> HostPattern.parse(text).orElseThrow())
            .toList());

    @ParameterizedTest
    @CsvSource(textBlock = """
            http://inventory/items,                     true
            https://INVENTORY.:8443,                    true
            http://orders.shop.svc.cluster.local,       true
            http://user@price_list:8080/a,              true
            http://[::1]:8080/,                         true
            http://inventory.example.com,               false
            http://my-inventory,                        false
            http://inventory@example.com,               false
            http://inventory:80@an_other/,              false
            http://example.com/inventory,               false
            http://svc.cluster.local,                   false
            http://mysvc.cluster.local,                 false
            http://a.svc.cluster.local.example.com,     false
            /inventory,                                 false
            """)
    void patternMatchesWholeLabelsInAnyCase(URI uri, boolean isPeer) {
        assertThat(peers.contains(uri)).isEqualTo(isPeer);
    }
}
