/**
 * Outgoing HTTP calls: connections in priority order, and a priority and a deadline that hold in the next service.
 *
 * <ul>
 *   <li>Getting in: {@code ApachePostProcessor} puts a {@code GatedPool} in front of Apache HttpClient's pools.
 *   <li>The order: a {@code Lease} passes the {@code PoolGate} of its host and then that of the whole pool, with a {@code
 *       PoolTicket} for each. Its {@code GatedEndpoint} has the permits until the response is closed.
 *   <li>The next service: {@code ClientCustomizers} and {@code FeignHeaders} give calls to {@code Peers} the {@code
 *       PeerHeaders}.
 *   <li>Redirects: {@code ApacheHeaders} checks each hop. Other clients would copy the headers to any host, so {@code
 *       RedirectPostProcessor} has a {@code RedirectingRequestFactory} or a {@code RedirectingConnector} take each {@code
 *       Hop} for them. A client whose {@code Redirects} are not known to be safe gets no headers.
 * </ul>
 */
@NullMarked
package io.fiberboot.internal.http;

import org.jspecify.annotations.NullMarked;
