package dev.strobe.spark.autoscale;

/**
 * A job's load over a few seconds.
 *
 * @param busy the share of its executors' capacity that it used, from 0 to 1
 * @param busiest the same share, if every task had as much to do as the busiest of its stage
 * @param perSecond the records that the steps of its busiest stage took in
 * @param backlogBytes at the end, or negative if no source tells
 */
public record Load(double busy, double busiest, double perSecond, long backlogBytes) {}
