/**
 * Versioned byte stores, and the checkpoint that makes them durable. Internal: it may change in any
 * release.
 */
@NullMarked
package dev.strobe.state;

import org.jspecify.annotations.NullMarked;
