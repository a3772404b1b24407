schema: design-skeleton.v1
screen_id: checkout
skeleton_version: '1.0'
elements:
- id: hold_space
  selector: '#hold_space'
  interactions:
  - binds_to: capability://bookings.reserve
    event: click
  - binds_to: null
    event: mouseover
    visual_only: true
  tokens_used:
    background-color: token://color.harbour
    border-radius: token://radius.button
- id: pay_form
  selector: '#pay_form'
  interactions:
  - binds_to: capability://bookings.confirm
    event: submit
