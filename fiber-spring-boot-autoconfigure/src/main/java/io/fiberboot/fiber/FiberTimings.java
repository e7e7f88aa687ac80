package io.fiberboot.fiber;

import java.time.Duration;

/**
 * Where a fiber's time has gone so far.
 *
 * @param age since it was accepted
 * @param admissionWait from then until it was admitted
 * @param readyWait the sum of its waits for a carrier, the present one included
 * @param runTime from the start of its body to the end, blocking included, less the waits for a carrier in between
 * @param presentWait how long it has now been waiting for admission or for a carrier; zero if it is not
 * @param started whether its body has started
 */
public record FiberTimings(
        Duration age,
        Duration admissionWait,
        Duration readyWait,
        Duration runTime,
        Duration presentWait,
        boolean started) {}
