/**
 * Internal. The streaming example. Start reading at {@link
 * dev.strobe.examples.fraud.FraudPipeline}.
 */
@NullMarked
package dev.strobe.examples.fraud;

import org.jspecify.annotations.NullMarked;
