format: jb-book
root: index
parts:
  - caption: Regularization
    chapters:
      - file: chapters/regularization/review
      - file: chapters/regularization/overfitting
      - file: chapters/regularization/ridge
      - file: chapters/regularization/bias-variance
      - file: chapters/regularization/lasso
      - file: chapters/regularization/logistic
      - file: chapters/regularization/more-ways
      - file: chapters/regularization/at-work
      - file: chapters/regularization/lab
  - caption: k-means
    chapters:
      - file: chapters/kmeans/two-steps
      - file: chapters/kmeans/starting-points
      - file: chapters/kmeans/choosing-k
      - file: chapters/kmeans/at-work
      - file: chapters/kmeans/other-ways
      - file: chapters/kmeans/tensorflow
      - file: chapters/kmeans/lab
  - caption: Spectral clustering
    chapters:
      - file: chapters/spectral/graphs
      - file: chapters/spectral/cuts
      - file: chapters/spectral/normalized
      - file: chapters/spectral/embedding
      - file: chapters/spectral/comparison
      - file: chapters/spectral/trust
      - file: chapters/spectral/lab
  - caption: Anomaly detection
    chapters:
      - file: chapters/anomaly/gaussian
      - file: chapters/anomaly/shrinkage
      - file: chapters/anomaly/threshold
      - file: chapters/anomaly/beyond
      - file: chapters/anomaly/kernel
      - file: chapters/anomaly/robust
      - file: chapters/anomaly/detectors
      - file: chapters/anomaly/process
      - file: chapters/anomaly/lab
  - caption: Putting it together
    chapters:
      - file: chapters/practice/manufacturing
      - file: chapters/practice/fast
      - file: chapters/practice/summary
  - caption: Reference
    chapters:
      - file: chapters/reference/review
      - file: chapters/reference/notation
      - file: chapters/reference/glossary
      - file: chapters/reference/schedule
      - file: chapters/reference/api
      - file: chapters/reference/references
