/**
 * ParDo: plain and stateful DoFns, their bundles, and stable input. Internal: not part of the
 * public API.
 */
@NullMarked
package dev.strobe.operators.pardo;

import org.jspecify.annotations.NullMarked;
