schema: design-skeleton-index.v1
skeleton_version: '1.0'
components:
  sailing-card:
    purpose: One departure, with its time and the space that is left.
screens:
- entry: true
  file: checkout.yaml
  screen_id: checkout
tokens:
  color:
    harbour: '#0b4f6c'
    buoy: '#e4572e'
  radius:
    button: 6
