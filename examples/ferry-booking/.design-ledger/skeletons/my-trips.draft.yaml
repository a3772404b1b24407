schema: design-skeleton.v1
draft: true
elements:
- id: cancel_trip
  selector: '#cancel_trip'
  interactions:
  - binds_to: null
    event: click
  tokens_used:
    color: token://color.buoy
