# Which of Sweet Home 3D's models serve as what. Patterns match a whole model id (after its "#") or name.
chair:
  ids: "armchair|modern_armchair|oakChair|plasticChair|sillaBlanca|chair[234]?|antiqueChair|osakaChair|designChair|thonet|cafe_set_.*_chair|childChair|ella_chair_f|plaidChair|kitchenChair|cafe-chair|dining-chair|silla_teca|tubular_chair|plastic_chair|white_kitchen_chair|chairWithCushion"
office chair: {ids: "office.chair|kids_desk_chair|modern_armchair|tubular_chair"}
armchair: {ids: "armchair[23]|modernArmchair|winchesterArmchair|fotel|armChair2|mid-century-chair|rattanArmchair|leaf_chair"}
sofa: {ids: "couch[23]?|futon-couch|beige_sofa.*|sofa[23]|winchesterSofa|mid-century.*sofa|(clear|simple|burlap|leather|L_shaped)_sofa|sofa_white_beige|rattanSofa|convertible-sofa-BZ-cl.*"}
bed: {ids: "bed[123]|bedWithTexture|juniorBed|lettoCloud|iron_bed|children_bed|captains-bed|convertible-sofa-BZ-op.*"}
table: {ids: "oakTable|table[34]?|folding-table|black_table|wooden_table_office|white_kitchen_table|table-with-leaning.*|round-table|glass-dining-table|wooden_office_alder.*"}
low table: {ids: "coffeeTable|saloon_table|table_wood_and_iron|coffee-table2|rattanTable|children_table|ext_table|living_room_table"}
side table: {ids: "cafe_set_.*_table|cafe-table|bar_table|tableWithTablecloth"}
desk: {ids: "desk|lbDesk|biurko3|simpleDesk|officeTable|kids_wooden_desk|kids_desk_table|wooden_office_(pear|teak).*|table-on-trestles"}
dresser: {ids: "chest|dresserWithDrawers|changing-table"}
night stand: {ids: "bedsideTable2?"}
bookshelf: {ids: "full-bookcase"}
wardrobe: {ids: "wardrobe.*|office_furniture1|filing-cabinet"}
tv stand: {ids: "tvStand"}
lower cabinet: {ids: "drawersCabinet|lowerCabinet|kitchen(Drawers|Lower|SmallLower)Cabinet"}
upper cabinet: {ids: "glassDoorCabinet|(smallU|u)pperCabinet|kitchen(SmallUpper|Upper|GlassDoor)Cabinet"}
vanity: {ids: "modernVanity"}
refrigerator: {ids: "largeFridge|fridge|refrigerator"}
toilet: {ids: "toiletsUnit|toilets_unit_jay_hardy|modernToilet"}
bathtub: {ids: "bath_jay_hardy"}
television: {ids: "tv|led_tv|wall-flat-tv"}
door: {ids: "exterior-door-0[1257]|puerta|door|glass_door"}
window: {ids: "window-0.*|turn-window|window_2x[13456].*|window_[34]x1"}
curtain: {names: "Curtain|Shower curtain"}
lamp: {names: "Desk lamp|Little lamp|Pedestal vase lamp"}
computer: {names: "Laptop|Apple iMac.*|Apple iBook|Inkjet printer and scanner|Phone"}
appliance: {names: "Stove|Large stove|Cooker|Washing machine|Dryer machine|Clothes washing machine|Water cooler|Upright piano|Fireplace|Safe"}
small thing:
  names: "Book|Vase|Coffee (cup|mug|machine|maker)|Bowl|Teapot|Wine bottle|Bottle|Plate|Penbox|Letter tray|Folded clothes|Newspaper|Radio|Toaster|Microwave|Handbag|Teddy bear|Flowers|Little plant|Clock|Mini stereo|Gift|Box|Hat|Towel|Old jar|Pottery|Paper towel holder"
floor thing:
  names: "Dustbin|Backpack|Suitcase|Cardboard box|Open cardboard box|Clothes basket|Plant|Decorative plant|Sneakers|Speaker|Recycling bin|Bullet trash can|Puff|Stool|Briefcase|Crate|Electric guitar|Small step ladder|Trunck|Basketball"
car: {ids: "fordFocus|concept-sedan.*|VW-new-beetle|seat_leon|peugeot-308|renault-scenic|suv"}
bus: {ids: "bus|cityBus"}
person: {ids: "(fe)?male-?0.*|holding.*|(boy|girl)Standing"}
hedge: {ids: "hedge|high-hedge|bush"}
tree: {ids: "acacia|copperBeech|cypress|poplar|pine|sycamoreMaple|ficusTree|japaneseMaple"}
fence: {ids: "fence|pedestrianRailing.|iron-railing-."}
street thing:
  ids: "bench|concrete-bench|painted-bench|.*-trashcan|fire-hydrant|mofx_mailbox|bike|bicycle|scooter2?|cone|barrel|stroller"
