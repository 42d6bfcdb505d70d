package dev.strobe.flink.beam;

import org.apache.beam.sdk.state.TimeDomain;

/**
 * A timer that had not fired. Its times are Beam's, in milliseconds.
 *
 * @param namespace a text for {@link Namespaces}
 */
public record SavedTimer(
    String id, String family, String namespace, long time, long outputTime, TimeDomain domain) {}
