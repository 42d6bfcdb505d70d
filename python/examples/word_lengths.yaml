# Counts words by their length.
pipeline:
  type: chain
  transforms:
    - type: Create
      config:
        elements: [{word: beam}, {word: runs}, {word: "on"}, {word: strobe}]
    - type: MapToFields
      config:
        language: python
        fields:
          length: {expression: len(word), output_type: integer}
          word: word
    - type: Combine
      config:
        language: python
        group_by: length
        combine:
          words: {value: word, fn: count}
    - type: LogForTesting
