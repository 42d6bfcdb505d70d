package dev.strobe.benchmarks.poison;

import java.io.Serializable;
import org.apache.beam.sdk.schemas.JavaBeanSchema;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;

/** The benchmark's record. It can change, so careful calls must copy it. */
@DefaultSchema(JavaFieldSchema.class)
public class Payment implements Serializable {
  public long id;
  public String shop = "";
  public long cents;
  public long number;

  /** The same record, which its schema reaches through getters and setters. */
  @DefaultSchema(JavaBeanSchema.class)
  public static final class Bean extends Payment {
    public long getId() {
      return id;
    }

    public void setId(long id) {
      this.id = id;
    }

    public String getShop() {
      return shop;
    }

    public void setShop(String shop) {
      this.shop = shop;
    }

    public long getCents() {
      return cents;
    }

    public void setCents(long cents) {
      this.cents = cents;
    }

    public long getNumber() {
      return number;
    }

    public void setNumber(long number) {
      this.number = number;
    }
  }
}
